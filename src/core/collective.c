#include "core/collective.h"

const char *collective_name(enum collective collective)
{
#define BLOCKING(name) #name,
#define NONBLOCKING(name) "i" #name,
    static const char *const names[] = {COLLECTIVES(BLOCKING) COLLECTIVES(NONBLOCKING) ""};
    return names[collective];
}
