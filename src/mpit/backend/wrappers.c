/* The wrappers: one template for each class in calls.txt. Those that run on every message take
 * no lock, allocate nothing and make no system call.
 *
 * Those have two paths. wrap_X is the quick one, for a call that is like the last from its place in
 * the program: it counts before it calls the library, so that it has almost nothing to keep in
 * registers, and it calls nothing else. When anything is unusual (another communicator or datatype,
 * a language binding, a request from the daemon) it jumps to general_X instead. */
#include "mpit/backend/agree.h"
#include "mpit/backend/bcast-bytes.h"
#include "mpit/backend/bytes.h"
#include "mpit/backend/comm-create.h"
#include "mpit/backend/creation-lock.h"
#include "mpit/backend/peers.h"
#include "mpit/backend/pvars.h"
#include "mpit/backend/replay.h"
#include "mpit/backend/route.h"
#include "mpit/backend/trial.h"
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
    if (traits.kind == BLOCKING)
        record->slot->last_caller = stats->now.caller;
    if (traits.kind == NONBLOCKING) {
        record->nonblocking++;
        waits_count_collective(stats, record->slot);
    }
    enum call_awaits awaits = call_awaits[traits.call];
    if (awaits == AWAITS_ALL || awaits == AWAITS_ANY)
        waits_mark_requests(stats, awaits == AWAITS_ALL ? MARK_ALL : MARK_ANY,
                            arguments.request_count, arguments.requests);
}

/* A plain load, as in thread_wants_attention(). */
HOT bool next_is_trigger(const struct communicator *record)
{
    return record->slot->collectives + 1 >= *(const uint64_t *)&record->slot->trigger;
}

/* A new slot's trigger is 0, so a communicator's first collective comes here too. */
static COLD void at_trigger(struct communicator *record)
{
    struct slot *slot = record->slot;
    replay_stop_if_due(record);
    slot->collectives++;
    uint64_t trigger = slot->trigger;
    if (trigger == slot->collectives)
        agree_on_change(record);
    if (trigger <= slot->collectives)
        atomic_compare_exchange_strong(&slot->trigger, &trigger, replay_next_stop(record));
}

HOT struct route *route_of(const struct communicator *record, struct traits traits)
{
    return traits.collective == COLLECTIVE_NONE ? NULL : record->routes[traits.collective];
}

HOT bool is_usual(const struct thread_stats *stats, const struct shape *shape, struct traits traits,
                  struct arguments arguments, uintptr_t caller)
{
    if (shape->caller != caller || stats->now.call || (completes(traits) && idups_pending))
        return false;
    if (traits.role == PREPARES_SEND || traits.role == PREPARES_RECEIVE ||
        ((traits.role == STARTS || traits.role == FREES) && has_persistent_sends))
        return false;
    if (traits.kind != NO_COMM && shape->handle != (uintptr_t)*arguments.comm)
        return false;
    return !(sends(traits) && shape->destination != arguments.destination) &&
           !(traits.kind == BLOCKING && next_is_trigger(shape->comm));
}

HOT void enter_quickly(struct thread_stats *stats, struct shape *shape, struct traits traits,
                       struct arguments arguments, uint64_t bytes, uint64_t sent)
{
    if (traits.kind == BLOCKING)
        shape->comm->slot->collectives++;
    shape->tally.calls++;
    if (traits.moves_data) {
        shape->tally.bytes += bytes;
        stats->now.bytes = bytes;
    }
    if (sends(traits))
        shape->sent += sent;
    if (traits.role == EXCHANGES)
        stats->last.sent = sent;
    publish(stats, traits, arguments, shape->comm);
    stats->now.shape_name = shape->name.all;
    if (shape->is_timed)
        stats->now.started = ticks_of_counter();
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

/* Most of the general path is shared by all wrappers, to keep their code small. */
static NOINLINE void before_collective(struct communicator *record)
{
    if (UNLIKELY(next_is_trigger(record)))
        at_trigger(record);
    else
        record->slot->collectives++;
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
        before_collective(record);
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

/* NOLINTBEGIN(bugprone-macro-parentheses): `parameters` and `values` bring their own */
#define CALL_LIBRARY(name, parameters, values) ((int(*) parameters)real[CALL_##name]) values
#define POSTS(name) __builtin_types_compatible_p(__typeof__(MADE_BY_##name), MPI_Request *)
#define SPREAD(...) __VA_ARGS__
/* Only MPI_Bcast gets here. The cast lets it compile in the other wrappers, where it folds away. */
#define CALL_AS_BYTES(parameters, values)                                                          \
    ((int (*)(struct communicator *, SPREAD parameters))bcast_bytes)(record, SPREAD values)
static any_function volatile const bcast_bytes = (any_function)bcast_as_bytes;

/* A route that holds a pair of values or has a band gets a function of its own, to spare all others
 * its cost. That takes up the call where the first left it, with the shape in the stats block.
 * A thread that has no stats block always wants attention. */
#define QUICK_PATH(name, parameters, values, bytes, sent, given, paired)                           \
    {                                                                                              \
        __attribute__((unused)) bool quick = true, early = true, known = true;                     \
        struct arguments arguments = {SPREAD given};                                               \
        struct thread_stats *stats = (struct thread_stats *)mpit_thread;                           \
        uintptr_t caller = (uintptr_t)__builtin_return_address(0);                                 \
        if (!paired && UNLIKELY(thread_wants_attention(&stats->now)))                              \
            return general_##name values;                                                          \
        struct shape *shape =                                                                      \
            paired ? stats->last.shape : SHAPE_AT(stats, *shape_hint(stats, CALL_##name, caller)); \
        if (!paired && UNLIKELY(!is_usual(stats, shape, traits_##name, arguments, caller)))        \
            return general_##name values;                                                          \
        if (!paired) {                                                                             \
            stats->now.caller = caller;                                                            \
            stats->now.stack = (uintptr_t)__builtin_dwarf_cfa();                                   \
        }                                                                                          \
        __attribute__((unused)) struct communicator *record = shape->comm;                         \
        struct route *route = route_of(record, traits_##name);                                     \
        if (!paired && route && UNLIKELY(route->kind != ROUTE_PLAIN)) {                            \
            stats->last.shape = shape;                                                             \
            return paired_##name values;                                                           \
        }                                                                                          \
        uint64_t moved = (bytes), to_peer = (sent);                                                \
        if (paired && UNLIKELY(route->kind != ROUTE_PAIR))                                         \
            known &= (route = route_for_size(route, moved)) && route->kind == ROUTE_BAND;          \
        if (UNLIKELY(!known) ||                                                                    \
            UNLIKELY(traits_##name.moves_data && moved - shape->least > shape->span) ||            \
            UNLIKELY(--shape->left < 0))                                                           \
            return general_##name values;                                                          \
        if (route)                                                                                 \
            *arguments.comm = route->target;                                                       \
        enter_quickly(stats, shape, traits_##name, arguments, moved, to_peer);                     \
        if (paired)                                                                                \
            hold_pair(route);                                                                      \
        int outcome = CALL_LIBRARY(name, parameters, values);                                      \
        if (paired)                                                                                \
            release_pair(route);                                                                   \
        if (POSTS(name) && outcome == MPI_SUCCESS)                                                 \
            waits_note_request(stats, *(MPI_Request *)MADE_BY_##name);                             \
        return leave_quickly(stats, &traits_##name, outcome);                                      \
    }

#define WRAP(name, parameters, values, bytes, sent, kind_, collective_, role_, given)              \
    static const struct traits traits_##name = {CALL_##name, kind_, collective_, role_,            \
                                                sizeof #bytes > sizeof "0"};                       \
    static NOINLINE int general_##name parameters                                                  \
    {                                                                                              \
        __attribute__((unused)) bool quick = false, early = true, known = true;                    \
        __attribute__((unused)) const struct shape *shape = NULL;                                  \
        struct arguments arguments = {SPREAD given};                                               \
        struct frame_at at = CALLERS_FRAME();                                                      \
        struct visit visit;                                                                        \
        struct thread_stats *stats = visit.stats = thread_stats_mine();                            \
        struct communicator *record = kind_ == NO_COMM ? NULL : comm_find(*arguments.comm);        \
        struct route *route = NULL;                                                                \
        uint64_t moved = (bytes);                                                                  \
        bool was_known = known;                                                                    \
        if (role_ == EXCHANGES)                                                                    \
            note_sent(stats, sent);                                                                \
        early = false;                                                                             \
        visit_enter(&visit, CALL_##name, &at, record, was_known ? moved : BYTES_UNKNOWN);          \
        enter_generally(stats, traits_##name, arguments, record, was_known);                       \
        if (collective_ != COLLECTIVE_NONE) {                                                      \
            if (!was_known)                                                                        \
                moved = route_needs_size(record, collective_) ? (bytes) : 0;                       \
            route = take_route(traits_##name, arguments, record, moved);                           \
        }                                                                                          \
        int active = note_progress(stats, traits_##name, arguments);                               \
        int outcome = CALL_##name == CALL_Bcast && route && route->as_bytes                        \
                          ? CALL_AS_BYTES(parameters, values)                                      \
                          : CALL_LIBRARY(name, parameters, values);                                \
        after_call(traits_##name, record, route, outcome);                                         \
        if (outcome == MPI_SUCCESS)                                                                \
            count_moved(stats, traits_##name, arguments, record, was_known ? moved : (bytes),      \
                        sent);                                                                     \
        else                                                                                       \
            visit_set_bytes(stats, 0);                                                             \
        if (POSTS(name) && outcome == MPI_SUCCESS)                                                 \
            note_posted(stats, traits_##name, MADE_BY_##name,                                      \
                        traits_##name.moves_data ? 0 : (sent));                                    \
        if (active >= 0)                                                                           \
            waits_after_poll(stats, arguments.request_count, arguments.requests, active);          \
        visit_leave(&visit);                                                                       \
        return outcome;                                                                            \
    }                                                                                              \
    static NOINLINE int paired_##name parameters QUICK_PATH(                                       \
        name, parameters, values, bytes, sent, given, true) static int wrap_##name parameters      \
    QUICK_PATH(name, parameters, values, bytes, sent, given, false)

#define WRAP_PLAIN(name, parameters, values, bytes)                                                \
    WRAP(name, parameters, values, bytes, 0, NO_COMM, COLLECTIVE_NONE, NO_ROLE,                    \
         (NULL, .has_peer = false))
#define WRAP_ON_REQUESTS(role, name, parameters, values, bytes, n, array)                          \
    WRAP(name, parameters, values, bytes, 0, NO_COMM, COLLECTIVE_NONE, role,                       \
         (.request_count = n, .requests = array))
#define WRAP_WAIT(...) WRAP_ON_REQUESTS(COMPLETES, __VA_ARGS__)
#define WRAP_FREE(...) WRAP_ON_REQUESTS(FREES, __VA_ARGS__)
#define WRAP_START(...) WRAP_ON_REQUESTS(STARTS, __VA_ARGS__)
#define WRAP_WITH_PEER(role, made, tag_sent, name, parameters, values, bytes, to, sent)            \
    WRAP(name, parameters, values, bytes, sent, ON_COMM, COLLECTIVE_NONE, role,                    \
         (&comm, true, .peer = peer, .tag = tag, .destination = to, .send_tag = tag_sent,          \
          .requests = made))
#define WRAP_P2P(...) WRAP_WITH_PEER(NO_ROLE, NULL, 0, __VA_ARGS__, 0, 0)
#define WRAP_SEND(...) WRAP_WITH_PEER(SENDS, NULL, 0, __VA_ARGS__)
#define WRAP_SENDRECV(...) WRAP_WITH_PEER(EXCHANGES, NULL, stag, __VA_ARGS__)
#define WRAP_SEND_INIT(...) WRAP_WITH_PEER(PREPARES_SEND, request, 0, __VA_ARGS__)
#define WRAP_RECV_INIT(...) WRAP_WITH_PEER(PREPARES_RECEIVE, NULL, 0, __VA_ARGS__)
#define WRAP_PERSISTENT(name, parameters, values, bytes)                                           \
    WRAP(name, parameters, values, bytes, 0, NONBLOCKING, COLLECTIVE_NONE, NO_ROLE, (.comm = &comm))
#define WRAP_COLL(name, parameters, values, bytes, collective, is_in_place, ...)                   \
    WRAP(name, parameters, values, bytes, 0, BLOCKING, collective, NO_ROLE,                        \
         (&comm, .in_place = is_in_place, __VA_ARGS__))
#define WRAP_ICOLL(name, parameters, values, bytes, collective, is_in_place, ...)                  \
    WRAP(name, parameters, values, bytes, 0, NONBLOCKING, COLLECTIVE_NONBLOCKING + collective,     \
         NO_ROLE, (&comm, .in_place = is_in_place, __VA_ARGS__))

#define WRAP_CREATION(name, parameters, arguments, parent, after)                                  \
    static int wrap_##name parameters                                                              \
    {                                                                                              \
        struct visit visit = comm_create_begin(CALL_##name, parent);                               \
        int status_ = CALL_LIBRARY(name, parameters, arguments);                                   \
        after;                                                                                     \
        return status_;                                                                            \
    }

#define MADE (status_ == MPI_SUCCESS ? newcomm : NULL)
#define WRAP_DERIVE(name, parameters, arguments, bytes)                                            \
    WRAP_CREATION(name, parameters, arguments, comm, comm_create_end_derive(visit, comm, MADE))
#define WRAP_IDUP(name, parameters, arguments, bytes)                                              \
    WRAP_CREATION(name, parameters, arguments, comm,                                               \
                  comm_create_end_idup(visit, comm, MADE, request))
#define WRAP_GATHER(name, parameters, arguments, bytes, parent)                                    \
    WRAP_CREATION(name, parameters, arguments, parent, comm_create_end_gather(visit, parent, MADE))
#define WRAP_OPEN(name, parameters, arguments, bytes, parent)                                      \
    WRAP_CREATION(name, parameters, arguments, parent, comm_create_end(visit))

#define WRAP_WINDOW(name, parameters, arguments, bytes)                                            \
    WRAP_CREATION(name, parameters, arguments, comm,                                               \
                  end_window(visit, status_ == MPI_SUCCESS ? handle : NULL))

static void end_window(struct visit visit, const MPI_Win *made)
{
    if (made)
        pvars_offer_window(*made);
    comm_create_end(visit);
}

int wrap_Win_free(MPI_Win *handle)
{
    struct visit visit = visit_begin(CALL_Win_free, NULL);
    if (handle)
        pvars_withdraw_window(*handle);
    int status = REAL(Win_free)(handle);
    visit_end(visit);
    return status;
}

#include "gen/calls-wrappers.inc"

/* Never run: it has the compiler hold each row of calls.txt against the prototype in mpi.h. */
#define CHECK(name, parameters, arguments)                                                         \
    __attribute__((unused)) static int check_##name parameters                                     \
    {                                                                                              \
        return PMPI_##name arguments;                                                              \
    }
#if MPI_VERSION >= 4
#define CHECK_MPI4 CHECK
#else
#define CHECK_MPI4(name, parameters, arguments)
#endif
#include "gen/calls-checks.inc"
/* NOLINTEND(bugprone-macro-parentheses) */

const any_function wrappers[CALL_COUNT] = {
#define CALL(name, ...) [CALL_##name] = (any_function)wrap_##name,
#include "gen/calls-names.inc"
};
