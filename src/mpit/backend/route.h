/* A route is how one collective on one communicator is made to obey its settings: on a twin of
 * the communicator, or with variables held for the length of the call, or both. Each collective
 * has its own twin, so that changing bcast does not change the bcast inside an allreduce. */
#ifndef MPIT_BACKEND_ROUTE_H
#define MPIT_BACKEND_ROUTE_H

#include "mpit/backend/comm.h"
#include "mpit/backend/layer.h"

#pragma GCC visibility push(hidden)

struct holds {
    size_t count;
    struct hold each[12];
};

struct route {
    MPI_Comm target; /* the twin, or the program's own communicator */
    enum {
        ROUTE_GENERAL, /* a call must go through route_enter() */
        ROUTE_PLAIN,   /* it needs nothing but `target` */
        ROUTE_PAIR,    /* it needs nothing but `pair` */
    } kind;
    bool stale; /* the settings have changed since it was built */
    bool has_twin;
    bool as_bytes; /* a broadcast goes through recast_bcast() */
    unsigned conditions;
    struct {
        int *cell;
        int value, saved;
    } pair[2]; /* `in_call` as two ints in the library, which a wrapper can store to by itself */
    struct holds in_call; /* during a call, these have the values to put back */
};

/* For a route that is general: brings it up to date, which is collective, and takes hold of its
 * variables. NULL if the call is to run as it would have without us. That depends on the last
 * three arguments, which MPI requires to be the same on every rank. */
struct route *route_enter(struct communicator *comm, enum collective collective, bool in_place,
                          MPI_Op op, MPI_Count count);
/* After such a call, or any failed one: lets go, and takes the error to the program's handler. */
void route_leave(struct communicator *comm, struct route *route, int status);

void route_mark_stale(struct communicator *comm, enum collective collective);
/* Builds a stale route now. Collective; the caller has suspended births on every member. False,
 * on all of them, if the library would not make the twin. */
bool route_build(struct communicator *comm, enum collective collective);
/* An algorithm that was forced at launch is used only for calls that meet these conditions; others
 * take an escape, a route that holds it at 0. Call it before any communicator is added. */
void route_guard(enum collective collective, unsigned conditions, const struct cvar *algorithm,
                 enum mpit_route how);
/* For a new communicator that can be switched. `parent` may be NULL. */
void route_inherit(struct communicator *comm, const struct communicator *parent);
/* Frees the communicator's twins, routes and layers. */
void route_forget(struct communicator *comm);

#pragma GCC visibility pop

#endif
