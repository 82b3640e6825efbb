#include "model/call.h"

#include "util/base.h"

const struct call_type call_types[CALL_COUNT] = {
    {0},
#define CALL(name, ...) {"MPI_" #name, __VA_ARGS__},
#include "gen/calls-names.inc"
};

enum call_id call_named(const char *name)
{
    enum call_id call = CALL_COUNT - 1;
    while (call > CALL_NONE && !same(call_types[call].name, name))
        call--;
    return call;
}

bool call_only_waits(enum call_id call)
{
    enum call_awaits awaits = call_types[call].awaits;
    return awaits == AWAITS_ALL || awaits == AWAITS_ANY || awaits == AWAITS_POLL;
}

bool call_moves_file_data(const char *name)
{
    return name && starts_with(name, "MPI_File_") &&
           (strstr(name, "read") || strstr(name, "write"));
}
