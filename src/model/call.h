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

/* What a call, or the request that it makes, needs before it is over. */
enum call_awaits {
    AWAITS_NOTHING, /* that mpit can follow */
    AWAITS_SENDER,
    AWAITS_RECEIVER,
    AWAITS_BOTH,
    AWAITS_MEMBERS, /* of its communicator */
    AWAITS_ALL,     /* of its requests */
    AWAITS_ANY,
    AWAITS_POLL, /* nothing: it only looks */
};

struct call_type {
    const char *name; /* "MPI_Send"; NULL for CALL_NONE */
    bool has_comm, has_peer, is_collective;
    enum call_awaits awaits;
    bool has_size, is_persistent;
};

extern const struct call_type call_types[CALL_COUNT];

/* CALL_NONE if no function has that name. It accepts NULL. */
enum call_id call_named(const char *name);
/* Whether it waits or polls for what other calls have started. */
bool call_only_waits(enum call_id call);
/* Whether the function of this name reads or writes a file. It accepts NULL. */
bool call_moves_file_data(const char *name);

#endif
