#include "model/call.h"

#include "util/base.h"

const struct call_type call_types[CALL_COUNT] = {
    {0},
#define CALL(name, ...) {"MPI_" #name, __VA_ARGS__},
#include "gen/calls-names.inc"
};

bool call_moves_file_data(const char *name)
{
    return name && starts_with(name, "MPI_File_") &&
           (strstr(name, "read") || strstr(name, "write"));
}
