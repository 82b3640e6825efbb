/* For wrappers.c alone: what its two paths know about a call, and what both do with that. */
#ifndef MPIT_BACKEND_CALL_TRAITS_H
#define MPIT_BACKEND_CALL_TRAITS_H

#include "mpit/backend/route.h"
#include "mpit/backend/waits.h"

#define NOINLINE __attribute__((noinline))

/* What sets the classes apart. A wrapper has one of these as a constant, so all else folds away. */
struct traits {
    enum call_id call;
    enum { NO_COMM, ON_COMM, BLOCKING, NONBLOCKING } kind; /* the last two: of collective */
    enum collective collective;
    enum {
        NO_ROLE,
        COMPLETES,
        FREES,
        STARTS,
        SENDS,
        EXCHANGES,
        PREPARES_SEND,
        PREPARES_RECEIVE
    } role;
    bool moves_data;
};

static const enum call_awaits call_awaits[CALL_COUNT] = {
#define CALL(name, has_comm, has_peer, is_collective, awaits, ...) [CALL_##name] = awaits,
#include "gen/calls-names.inc"
#undef CALL
};

/* A call's arguments, as far as the wrappers look at them. */
struct arguments {
    MPI_Comm *comm; /* points to the parameter, which a route replaces */
    bool has_peer;
    int peer, tag, destination, send_tag;
    bool in_place;
    MPI_Op op;
    MPI_Count count;
    int request_count;
    MPI_Request *requests;
};

HOT bool completes(struct traits traits)
{
    return traits.role == COMPLETES || traits.role == FREES;
}

HOT bool sends(struct traits traits)
{
    return traits.role == SENDS || traits.role == EXCHANGES;
}

HOT void publish(struct thread_stats *stats, struct traits traits, struct arguments arguments,
                 struct communicator *record)
{
    if (arguments.has_peer) {
        stats->now.peer = arguments.peer;
        stats->now.tag = arguments.tag;
    }
    if (traits.role == EXCHANGES) {
        stats->waits.destination = arguments.destination;
        stats->waits.send_tag = arguments.send_tag;
    }
    if (traits.kind == NONBLOCKING) {
        record->nonblocking++;
        waits_count_collective(stats, record->slot);
    }
    enum call_awaits awaits = call_awaits[traits.call];
    if (awaits == AWAITS_ALL || awaits == AWAITS_ANY)
        waits_mark_requests(stats, awaits == AWAITS_ALL ? MARK_ALL : MARK_ANY,
                            arguments.request_count, arguments.requests);
}

/* Counts a blocking collective, unless the daemon has asked for a look at this one. The load is a
 * plain one, as in thread_wants_attention(). */
HOT bool pass_trigger(struct slot *slot, uintptr_t caller)
{
    slot->last_caller = caller;
    uint64_t next = slot->collectives + 1;
    if (UNLIKELY(next >= *(const uint64_t *)&slot->trigger))
        return false;
    slot->collectives = next;
    return true;
}

HOT struct route *route_of(const struct communicator *record, struct traits traits)
{
    return traits.collective == COLLECTIVE_NONE ? NULL : record->routes[traits.collective];
}

#endif
