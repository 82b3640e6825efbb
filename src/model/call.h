/* The MPI functions that the shim wraps, numbered in the order of src/mpit/calls.txt. */
#ifndef MPIT_MODEL_CALL_H
#define MPIT_MODEL_CALL_H

#include <stdbool.h>

enum call_id {
    CALL_NONE,
#define CALL(name, ...) CALL_##name,
#include "gen/calls-names.inc"
#undef CALL
    CALL_COUNT
};

struct call_type {
    const char *name; /* "MPI_Send"; NULL for CALL_NONE */
    bool has_comm, has_peer, is_collective;
};

extern const struct call_type call_types[CALL_COUNT];

/* Whether the function of this name reads or writes a file. It accepts NULL. */
bool call_moves_file_data(const char *name);

#endif
