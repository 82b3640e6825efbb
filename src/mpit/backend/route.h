/* A route is how one collective on one communicator is made to obey its settings: on a twin of
 * the communicator, or with variables held for the length of the call, or both. Each collective
 * has its own twin, so that changing bcast does not change the bcast inside an allreduce.
 *
 * Settings for ranges of sizes cut a collective's calls into bands. It then has a list of routes,
 * one for each band that has had a call. */
#ifndef MPIT_BACKEND_ROUTE_H
#define MPIT_BACKEND_ROUTE_H

#include "mpit/backend/comm.h"
#include "mpit/backend/layer.h"

#pragma GCC visibility push(hidden)

struct route {
    MPI_Comm target; /* the twin, or the program's own communicator */
    enum {
        ROUTE_GENERAL, /* a call must go through route_enter() */
        ROUTE_PLAIN,   /* it needs nothing but `target` */
        ROUTE_PAIR,    /* it needs nothing but that and `pair` */
        ROUTE_BAND,    /* the same, if its size is in `band` */
    } kind;
    struct sizes band;
    struct route *next;
    bool stale; /* in a list's first: the settings have changed since the list was built */
    bool has_twin;
    bool excludes_threads; /* other threads must be kept out of MPI while `in_call` is held */
    uint32_t change;       /* the newest that it carries out */
    bool as_bytes;         /* a broadcast goes through bcast_as_bytes() */
    unsigned conditions;
    struct {
        int *cell;
        int value, saved;
    } pair[2]; /* `in_call` as two ints in the library, which a wrapper can store to by itself */
    struct holds in_call; /* during a call, these have the values to put back */
    uint64_t twin_key;    /* a hash of the values that the twin was made with */
};

/* All that decides how a call runs. MPI requires it to be the same on every rank. */
struct route_call {
    enum collective collective;
    uint64_t bytes; /* 0 unless route_needs_size() */
    bool in_place;
    MPI_Op op;
    MPI_Count count;
};

/* Other settings for one collective, which some calls take in place of the communicator's own. */
struct trial_route {
    struct layer *own;
    struct route *routes;
    uint64_t unsuited;
};

/* NULL if the list is stale, or has no route for that size yet. */
HOT struct route *route_for_size(struct route *list, uint64_t bytes)
{
    if (list && list->stale)
        return NULL;
    while (list && !sizes_have(list->band, bytes))
        list = list->next;
    return list;
}

bool route_needs_size(const struct communicator *comm, enum collective collective);
/* Brings the route for one size up to date, which is collective. `trial route` may be NULL. */
struct route *route_ready(struct communicator *comm, enum collective collective, uint64_t bytes,
                          struct trial_route *trial_route);
/* Does that, and takes hold of the route's variables. NULL if the call is to run as it would have
 * without us. */
struct route *route_enter(struct communicator *comm, const struct route_call *call,
                          struct trial_route *trial_route);
/* After such a call, or any failed one: lets go, and takes the error to the program's handler. */
void route_leave(struct communicator *comm, struct route *route, int status);

void route_mark_stale(struct communicator *comm, enum collective collective);
/* Builds the route for one size now. Collective; the caller has suspended creations on every
 * member. False, on all of them, if there can be no twin. */
bool route_build(struct communicator *comm, enum collective collective, uint64_t bytes);
/* Frees a list and its twins, which no member will use again. */
void route_drop(struct route **list);
/* Keeps the blocking collectives' routes in `room`, where no wrapper's quick path finds them. */
void route_park(struct communicator *comm, struct route *room[COLLECTIVE_NONBLOCKING]);
void route_unpark(struct communicator *comm);
/* An algorithm that was forced at launch is used only for calls that meet these conditions; others
 * take a fallback, a route that holds it at 0. Call it before any communicator is added. */
void route_guard(enum collective collective, unsigned conditions, const struct cvar *algorithm,
                 enum mpit_route how);
/* For a new communicator that can be switched. `parent` may be NULL. */
void route_inherit(struct communicator *comm, const struct communicator *parent);
/* Frees the communicator's routes and layers, and keeps its twins as spares. */
void route_forget(struct communicator *comm);

#pragma GCC visibility pop

#endif
