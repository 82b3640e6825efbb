/* The wrappers: one template for each class in calls.txt. Those that run on every message take
 * no lock, read no clock, allocate nothing and make no system call.
 *
 * Those have two paths. wrap_X is the quick one: it counts before it calls the library, so that it
 * has almost nothing to keep in registers, and it calls nothing else. When anything is unusual (a
 * thread's first call, a new datatype, a request from the daemon) it jumps to general_X instead. */
#include "mpit/backend/agree.h"
#include "mpit/backend/bcast-bytes.h"
#include "mpit/backend/bytes.h"
#include "mpit/backend/comm-create.h"
#include "mpit/backend/creation-lock.h"
#include "mpit/backend/pvars.h"
#include "mpit/backend/replay.h"
#include "mpit/backend/route.h"
#include "mpit/backend/trial.h"

#define NOINLINE __attribute__((noinline))

/* What sets the classes apart. A wrapper has one of these as a constant, so all else folds away. */
struct traits {
    enum call_id call;
    enum { NO_COMM, ON_COMM, BLOCKING, NONBLOCKING } kind; /* the last two: of collective */
    enum collective collective;
    bool completes; /* requests */
    bool moves_data;
};

/* A call's arguments, as far as the wrappers look at them. */
struct arguments {
    MPI_Comm *comm; /* points to the parameter, which a route replaces */
    bool has_peer;
    int peer, tag;
    bool in_place;
    MPI_Op op;
    MPI_Count count;
    int request_count;
    MPI_Request *requests;
};

HOT void publish(struct thread_stats *stats, struct traits traits, struct arguments arguments,
                 struct communicator *record)
{
    stats->by_call[traits.call].calls++;
    if (record) {
        uint32_t slot = record->slot_index;
        stats->now.slot = slot;
        stats->by_slot[slot].calls++;
    }
    if (arguments.has_peer) {
        stats->now.peer = arguments.peer;
        stats->now.tag = arguments.tag;
    }
    if (record && traits.kind == NONBLOCKING)
        record->nonblocking++;
    stats->now.call = traits.call;
}

/* `calls` is 1, or -1 to take the bytes back. */
HOT void count_bytes(struct thread_stats *stats, struct traits traits, uint32_t slot,
                     uint64_t bytes, uint64_t calls)
{
    if (!traits.moves_data)
        return;
    stats->by_call[traits.call].bytes += calls * bytes;
    stats->sizes[traits.call][size_class_of(bytes)] += calls;
    if (traits.kind != NO_COMM)
        stats->by_slot[slot].bytes += calls * bytes;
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

HOT bool is_usual(const struct thread_stats *stats, struct traits traits,
                  const struct communicator *record)
{
    if (thread_wants_attention(&stats->now) || (traits.completes && idups_pending))
        return false;
    return traits.kind == NO_COMM ||
           (record && !(traits.kind == BLOCKING && next_is_trigger(record)));
}

HOT void enter_quickly(struct thread_stats *stats, struct traits traits, struct arguments arguments,
                       struct communicator *record, const struct route *route, uint64_t bytes)
{
    if (traits.kind == BLOCKING)
        record->slot->collectives++;
    if (route)
        *arguments.comm = route->target;
    if (traits.moves_data)
        stats->last.bytes = bytes;
    count_bytes(stats, traits, record ? record->slot_index : 0, bytes, 1);
    publish(stats, traits, arguments, record);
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

/* A call that failed moved nothing. If an error handler has made calls meanwhile, what it was
 * counted with is lost; but a call on a twin has no handler until route_leave(). */
static COLD int fail_quickly(struct thread_stats *stats, const struct traits *traits, int status)
{
    if (stats->now.call == traits->call) {
        count_bytes(stats, *traits, stats->now.slot % PAGE_COMMS, stats->last.bytes, (uint64_t)-1);
        struct route *route =
            route_for_size(route_of(stats->last.comm, *traits), stats->last.bytes);
        if (route && route->has_twin)
            route_leave(stats->last.comm, route, status);
    }
    stats->now.call = CALL_NONE;
    return status;
}

/* The general path is shared by all wrappers, to keep their code small. */
static NOINLINE void enter_generally(struct thread_stats *stats, struct traits traits,
                                     struct arguments arguments, struct communicator *record)
{
    publish(stats, traits, arguments, record);
    if (traits.kind == BLOCKING && UNLIKELY(next_is_trigger(record)))
        at_trigger(record);
    else if (traits.kind == BLOCKING)
        record->slot->collectives++;
    if (traits.completes && idups_pending)
        creation_before_wait(arguments.request_count, arguments.requests);
    if (traits.kind == BLOCKING && record->trial)
        trial_advance(record);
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

static NOINLINE void leave_generally(struct thread_stats *stats, struct traits traits,
                                     struct communicator *record, struct route *route, int status)
{
    if (traits.kind == BLOCKING && record->trial)
        trial_leave(record);
    if (route)
        route_leave(record, route, status);
    if (traits.completes && idups_pending)
        creation_after_wait();
    stats->now.call = CALL_NONE;
}

/* NOLINTBEGIN(bugprone-macro-parentheses): `parameters` and `values` bring their own */
#define CALL_LIBRARY(name, parameters, values) ((int(*) parameters)real[CALL_##name]) values
#define SPREAD(...) __VA_ARGS__
/* Only MPI_Bcast gets here. The cast lets it compile in the other wrappers, where it folds away. */
#define CALL_AS_BYTES(parameters, values)                                                          \
    ((int (*)(struct communicator *, SPREAD parameters))bcast_bytes)(record, SPREAD values)
static any_function volatile const bcast_bytes = (any_function)bcast_as_bytes;

/* A route that holds a pair of values or has a band gets a function of its own, to spare all others
 * its cost. That takes up the call where the first left it, with the communicator in the stats
 * block. */
#define QUICK_PATH(name, parameters, values, bytes, given, paired)                                 \
    {                                                                                              \
        __attribute__((unused)) bool quick = true;                                                 \
        struct arguments arguments = {SPREAD given};                                               \
        struct thread_stats *stats = (struct thread_stats *)mpit_thread;                           \
        struct communicator *record = paired ? stats->last.comm                                    \
                                      : traits_##name.kind == NO_COMM                              \
                                          ? NULL                                                   \
                                          : comm_peek(*arguments.comm);                            \
        bool known = paired || is_usual(stats, traits_##name, record);                             \
        struct route *route = known ? route_of(record, traits_##name) : NULL;                      \
        if (!paired && traits_##name.collective != COLLECTIVE_NONE)                                \
            stats->last.comm = record;                                                             \
        if (!paired && route && UNLIKELY(route->kind != ROUTE_PLAIN))                              \
            return paired_##name values;                                                           \
        uint64_t moved = known ? (bytes) : 0;                                                      \
        if (paired && UNLIKELY(route->kind != ROUTE_PAIR))                                         \
            known &= (route = route_for_size(route, moved)) && route->kind == ROUTE_BAND;          \
        if (UNLIKELY(!known))                                                                      \
            return general_##name values;                                                          \
        enter_quickly(stats, traits_##name, arguments, record, route, moved);                      \
        if (paired)                                                                                \
            hold_pair(route);                                                                      \
        int outcome = CALL_LIBRARY(name, parameters, values);                                      \
        if (paired)                                                                                \
            release_pair(route);                                                                   \
        if (UNLIKELY(outcome != MPI_SUCCESS))                                                      \
            return fail_quickly(stats, &traits_##name, outcome);                                   \
        stats->now.call = CALL_NONE;                                                               \
        return outcome;                                                                            \
    }

#define WRAP(name, parameters, values, bytes, kind_, collective_, completes_, given)               \
    static const struct traits traits_##name = {CALL_##name, kind_, collective_, completes_,       \
                                                sizeof #bytes > sizeof "0"};                       \
    static NOINLINE int general_##name parameters                                                  \
    {                                                                                              \
        __attribute__((unused)) bool quick = false, known;                                         \
        struct arguments arguments = {SPREAD given};                                               \
        struct thread_stats *stats = thread_stats_mine();                                          \
        struct communicator *record = kind_ == NO_COMM ? NULL : comm_find(*arguments.comm);        \
        uint32_t slot = record ? record->slot_index : 0;                                           \
        struct route *route = NULL;                                                                \
        enter_generally(stats, traits_##name, arguments, record);                                  \
        if (collective_ != COLLECTIVE_NONE)                                                        \
            route = take_route(traits_##name, arguments, record,                                   \
                               route_needs_size(record, collective_) ? (bytes) : 0);               \
        int outcome = CALL_##name == CALL_Bcast && route && route->as_bytes                        \
                          ? CALL_AS_BYTES(parameters, values)                                      \
                          : CALL_LIBRARY(name, parameters, values);                                \
        leave_generally(stats, traits_##name, record, route, outcome);                             \
        if (outcome == MPI_SUCCESS)                                                                \
            count_bytes(stats, traits_##name, slot, bytes, 1);                                     \
        return outcome;                                                                            \
    }                                                                                              \
    static NOINLINE int paired_##name parameters QUICK_PATH(                                       \
        name, parameters, values, bytes, given, true) static int wrap_##name parameters            \
    QUICK_PATH(name, parameters, values, bytes, given, false)

#define WRAP_PLAIN(name, parameters, values, bytes)                                                \
    WRAP(name, parameters, values, bytes, NO_COMM, COLLECTIVE_NONE, false,                         \
         (NULL, .has_peer = false))
#define WRAP_WAIT(name, parameters, values, bytes, n, array)                                       \
    WRAP(name, parameters, values, bytes, NO_COMM, COLLECTIVE_NONE, true,                          \
         (.request_count = n, .requests = array))
#define WRAP_P2P(name, parameters, values, bytes)                                                  \
    WRAP(name, parameters, values, bytes, ON_COMM, COLLECTIVE_NONE, false,                         \
         (&comm, true, .peer = peer, .tag = tag))
#define WRAP_PERSISTENT(name, parameters, values, bytes)                                           \
    WRAP(name, parameters, values, bytes, NONBLOCKING, COLLECTIVE_NONE, false, (.comm = &comm))
#define WRAP_COLL(name, parameters, values, bytes, collective, is_in_place, ...)                   \
    WRAP(name, parameters, values, bytes, BLOCKING, collective, false,                             \
         (&comm, .in_place = is_in_place, __VA_ARGS__))
#define WRAP_ICOLL(name, parameters, values, bytes, collective, is_in_place, ...)                  \
    WRAP(name, parameters, values, bytes, NONBLOCKING, COLLECTIVE_NONBLOCKING + collective, false, \
         (&comm, .in_place = is_in_place, __VA_ARGS__))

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
    struct visit visit = visit_begin(CALL_Win_free, NO_SLOT);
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
#define CALL(name, has_comm, has_peer) [CALL_##name] = (any_function)wrap_##name,
#include "gen/calls-names.inc"
};
