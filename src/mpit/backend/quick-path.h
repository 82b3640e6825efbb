/* For wrappers.c alone: the steps of wrap_X. Every instruction here counts, and so does every value
 * that is held in a register; `bench/run instructions` measures them. */
#ifndef MPIT_BACKEND_QUICK_PATH_H
#define MPIT_BACKEND_QUICK_PATH_H

#include "mpit/backend/call-traits.h"
#include "mpit/backend/creation-lock.h"
#include "mpit/backend/peers.h"
#include "mpit/backend/visit.h"

/* Keeps the compiler from loading early what it would then have to hold. */
#define IN_THIS_ORDER() __asm__ volatile("" ::: "memory")

/* This much can be asked of a thread that has no stats block, which always wants attention. */
HOT bool thread_is_usual(const struct thread_state *now, struct traits traits)
{
    return !(*(const uint32_t *)&now->attention | now->call |
             (completes(traits) ? *(const uint32_t *)&idups_pending : 0));
}

HOT bool call_is_usual(const struct shape *shape, struct traits traits, struct arguments arguments,
                       uintptr_t caller)
{
    if (shape->caller != caller || traits.role == PREPARES_SEND ||
        traits.role == PREPARES_RECEIVE ||
        ((traits.role == STARTS || traits.role == FREES) && has_persistent_sends))
        return false;
    if (traits.kind != NO_COMM && shape->handle != (uintptr_t)*arguments.comm)
        return false;
    return !(sends(traits) && shape->destination != arguments.destination);
}

/* rdtsc overwrites the third argument, which only a timed call should pay for. */
HOT void start_counter(struct thread_state *now)
{
#ifdef __x86_64__
    int64_t ticks;
    __asm__ volatile("mov %%rdx, %%r11; rdtsc; shl $32, %%rdx; or %%rdx, %0; mov %%r11, %%rdx"
                     : "=a"(ticks)
                     :
                     : "r11", "cc");
    now->started = ticks;
#else
    now->started = ticks_of_counter();
#endif
}

/* The call's caller, stack and bytes are in stats->now already. */
HOT void enter_quickly(struct thread_stats *stats, struct shape *shape, struct traits traits,
                       struct arguments arguments, uint64_t bytes)
{
    shape->tally.calls++;
    if (traits.moves_data)
        shape->tally.bytes += bytes;
    if (sends(traits))
        shape->sent += traits.role == EXCHANGES ? stats->last.sent : bytes;
    publish(stats, traits, arguments, shape->comm);
    stats->now.shape_name = shape->name.all;
    if (shape->is_timed)
        start_counter(&stats->now);
}

/* For a call that failed, and so moved nothing, or that the daemon has found to be long. */
static COLD int leave_slowly(struct thread_stats *stats, const struct traits *traits, int status)
{
    struct shape *shape = SHAPE_AT(stats, stats->now.shape);
    if (status != MPI_SUCCESS && stats->now.call == traits->call) {
        struct communicator *record = shape->comm;
        uint64_t bytes = traits->moves_data ? stats->now.bytes : 0;
        struct route *route = route_for_size(route_of(record, *traits), bytes);
        if (sends(*traits))
            shape->sent -= traits->role == EXCHANGES ? stats->last.sent : bytes;
        if (traits->moves_data)
            visit_set_bytes(stats, 0);
        if (route && route->has_twin)
            route_leave(record, route, status);
    }
    visit_stop_clock(stats);
    stats->now.call = CALL_NONE;
    return status;
}

HOT int leave_quickly(struct thread_stats *stats, const struct traits *traits, int status)
{
    __asm__("" : "+r"(stats)); /* or what was worked out from it would be kept across the call */
    int64_t started = stats->now.started;
    if (UNLIKELY((traits->moves_data || traits->collective != COLLECTIVE_NONE) &&
                 status != MPI_SUCCESS))
        return leave_slowly(stats, traits, status);
    if (started) {
        if (UNLIKELY(started < 0))
            return leave_slowly(stats, traits, status);
        stats->now.started = 0;
        tally_add_time(&SHAPE_AT(stats, stats->now.shape)->tally, ticks_of_counter() - started);
    }
    stats->now.call = CALL_NONE;
    return status;
}

HOT void hold_pair(struct route *route)
{
#pragma GCC unroll 2
    for (int i = 0; i < 2; i++) {
        int *cell = route->pair[i].cell;
        route->pair[i].saved = *cell;
        *cell = route->pair[i].value;
    }
}

HOT void release_pair(const struct route *route)
{
#pragma GCC unroll 2
    for (int i = 0; i < 2; i++)
        *route->pair[i].cell = route->pair[i].saved;
}

#endif
