/* For wrappers.c alone: the steps of general_X. */
#ifndef MPIT_BACKEND_GENERAL_PATH_H
#define MPIT_BACKEND_GENERAL_PATH_H

#include "mpit/backend/agree.h"
#include "mpit/backend/call-traits.h"
#include "mpit/backend/creation-lock.h"
#include "mpit/backend/owners.h"
#include "mpit/backend/peers.h"
#include "mpit/backend/replay.h"
#include "mpit/backend/trial.h"
#include "mpit/backend/visit.h"

/* A new slot's trigger is 0, so a communicator's first collective comes here too. */
static COLD void at_trigger(struct communicator *record)
{
    struct slot *slot = record->slot;
    replay_stop_if_due(record);
    if (!slot->collectives++ && !slot->owners && record->switchable)
        slot->owners = owners_publish(record->handle);
    uint64_t trigger = slot->trigger;
    if (trigger == slot->collectives)
        agree_on_change(record);
    if (trigger <= slot->collectives)
        atomic_compare_exchange_strong(&slot->trigger, &trigger, replay_next_stop(record));
}

/* Most of the general path is shared by all wrappers, to keep their code small. */
static NOINLINE void before_collective(struct communicator *record, uintptr_t caller)
{
    if (!pass_trigger(record->slot, caller))
        at_trigger(record);
    if (record->trial)
        trial_advance(record);
}

HOT void enter_generally(struct thread_stats *stats, struct traits traits,
                         struct arguments arguments, struct communicator *record, bool known)
{
    publish(stats, traits, arguments, record);
    if (traits.moves_data && known && stats->is_in_page) {
        struct shape *shape = SHAPE_AT(stats, stats->now.shape);
        shape->datatype = stats->last.datatype;
        shape->datatype_size = stats->last.datatype_size;
    }
    if (traits.kind == BLOCKING)
        before_collective(record, stats->now.caller);
    if (completes(traits) && idups_pending)
        creation_before_wait(arguments.request_count, arguments.requests);
    if (traits.role == FREES && arguments.requests)
        peer_forget_request(*arguments.requests);
}

static NOINLINE struct route *take_route(struct traits traits, struct arguments arguments,
                                         struct communicator *record, uint64_t bytes)
{
    struct route_call call = {traits.collective, bytes, arguments.in_place, arguments.op,
                              arguments.count};
    struct route *route = route_of(record, traits);
    if (traits.kind == BLOCKING && record->trial)
        route = trial_enter(record, &call);
    else if (route && route->kind != ROUTE_PLAIN)
        route = route_enter(record, &call, NULL);
    if (route)
        *arguments.comm = route->target;
    return route;
}

/* Gives -1 unless this is a poll that the daemon has asked about. */
HOT int note_progress(struct thread_stats *stats, struct traits traits, struct arguments arguments)
{
    if (call_awaits[traits.call] != AWAITS_POLL)
        atomic_store_explicit(&stats->waits.asked, 0, memory_order_relaxed);
    else if (stats->waits.asked && stats->waits.polls < POLLS_NOTED)
        return waits_before_poll(stats, arguments.request_count, arguments.requests);
    return -1;
}

HOT void note_sent(struct thread_stats *stats, uint64_t bytes)
{
    stats->last.sent = bytes;
}

/* A persistent request's call moves nothing, so its size is given. */
HOT void note_posted(struct thread_stats *stats, struct traits traits, const MPI_Request *request,
                     uint64_t bytes)
{
    struct request_note *note = waits_note_request(stats, *request);
    if (!traits.moves_data)
        note->posted.bytes = bytes;
}

HOT void after_call(struct traits traits, struct communicator *record, struct route *route,
                    int status)
{
    if (traits.kind == BLOCKING && record->trial)
        trial_leave(record);
    if (route)
        route_leave(record, route, status);
    if (completes(traits) && idups_pending)
        creation_after_wait();
}

/* For a call that succeeded. */
HOT void count_moved(struct thread_stats *stats, struct traits traits, struct arguments arguments,
                     struct communicator *record, uint64_t bytes, uint64_t sent)
{
    struct shape *shape = traits.moves_data ? visit_set_bytes(stats, bytes) : NULL;
    if (sends(traits) && stats->is_in_page) {
        if (shape->destination != arguments.destination)
            shape_aim(shape, arguments.destination);
        shape->sent += sent;
    }
    if (traits.role == PREPARES_SEND)
        peer_note_request(*arguments.requests, peer_find(record, arguments.destination), sent);
    if (traits.role == STARTS)
        peer_start_requests(arguments.request_count, arguments.requests);
}

#endif
