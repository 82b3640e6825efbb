#include "model/call.h"

const struct call_type call_types[CALL_COUNT] = {
    {0},
#define CALL(name, ...) {"MPI_" #name, __VA_ARGS__},
#include "gen/calls-names.inc"
};
