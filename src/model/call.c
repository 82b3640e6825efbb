#include "model/call.h"

const struct call_type call_types[CALL_COUNT] = {
    {0},
#define CALL(name, has_comm, has_peer) {"MPI_" #name, has_comm, has_peer},
#include "gen/calls-names.inc"
};
