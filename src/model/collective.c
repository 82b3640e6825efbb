#include "model/collective.h"

#include <strings.h>

const char *collective_name(enum collective collective)
{
#define BLOCKING(name) #name,
#define NONBLOCKING(name) "i" #name,
    static const char *const names[] = {COLLECTIVES(BLOCKING) COLLECTIVES(NONBLOCKING) ""};
    return names[collective];
}

enum collective collective_named(const char *name)
{
    if (name && strncasecmp(name, "MPI_", 4) == 0)
        name += 4;
    for (enum collective each = 0; name && each < COLLECTIVE_COUNT; each++) {
        if (strcasecmp(name, collective_name(each)) == 0)
            return each;
    }
    return COLLECTIVE_NONE;
}
