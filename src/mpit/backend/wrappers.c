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

HOT void publish(struct lane *lane, struct traits traits, struct arguments arguments,
                 struct communicator *record)
{
    lane->by_call[traits.call].calls++;
    if (record) {
        uint32_t slot = record->slot_index;
        lane->now.slot = slot;
        lane->by_slot[slot].calls++;
    }
    if (arguments.has_peer) {
        lane->now.peer = arguments.peer;
        lane->now.tag = arguments.tag;
    }
    if (record && traits.kind == NONBLOCKING)
        record->nonblocking++;
    lane->now.call = traits.call;
}

/* `calls` is 1, or -1 to take the bytes back. */
HOT void count_bytes(struct lane *lane, struct traits traits, uint32_t slot, uint64_t bytes,
                     uint64_t calls)
{
    if (!traits.moves_data)
        return;
    lane->by_call[traits.call].bytes += calls * bytes;
    lane->sizes[traits.call][size_class_of(bytes)] += calls;
    if (traits.kind != NO_COMM)
        lane->by_slot[slot].bytes += calls * bytes;
}

/* A plain load, as in lane_wants_attention(). */
HOT bool next_is_trigger(const struct communicator *record)
{
    return record->slot->collectives + 1 >= *(const uint64_t *)&record->slot->trigger;
}

/* A new slot's trigger is 0, so a communicator's first collective comes here too. */
static COLD void at_trigger(struct communicator *record)
{
    struct slot *slot = record->slot;
    replay_attend(record);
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

HOT bool is_usual(const struct lane *lane, struct traits traits, const struct communicator *record)
{
    if (lane_wants_attention(&lane->now) || (traits.completes && births_pending))
        return false;
    return traits.kind == NO_COMM ||
           (record && !(traits.kind == BLOCKING && next_is_trigger(record)));
}

HOT void enter_quickly(struct lane *lane, struct traits traits, struct arguments arguments,
                       struct communicator *record, const struct route *route, uint64_t bytes)
{
    if (traits.kind == BLOCKING)
        record->slot->collectives++;
    if (route)
        *arguments.comm = route->target;
    if (traits.moves_data)
        lane->last.bytes = bytes;
    count_bytes(lane, traits, record ? record->slot_index : 0, bytes, 1);
    publish(lane, traits, arguments, record);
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
static COLD int fail_quickly(struct lane *lane, const struct traits *traits, int status)
{
    if (lane->now.call == traits->call) {
        count_bytes(lane, *traits, lane->now.slot % PAGE_COMMS, lane->last.bytes, (uint64_t)-1);
        struct route *route = route_for_size(route_of(lane->last.comm, *traits), lane->last.bytes);
        if (route && route->has_twin)
            route_leave(lane->last.comm, route, status);
    }
    lane->now.call = CALL_NONE;
    return status;
}

/* The general path is shared by all wrappers, to keep their code small. */
static NOINLINE void enter_generally(struct lane *lane, struct traits traits,
                                     struct arguments arguments, struct communicator *record)
{
    publish(lane, traits, arguments, record);
    if (traits.kind == BLOCKING && UNLIKELY(next_is_trigger(record)))
        at_trigger(record);
    else if (traits.kind == BLOCKING)
        record->slot->collectives++;
    if (traits.completes && births_pending)
        birth_before_wait(arguments.request_count, arguments.requests);
    if (traits.kind == BLOCKING && record->trial)
        trial_attend(record);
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

static NOINLINE void leave_generally(struct lane *lane, struct traits traits,
                                     struct communicator *record, struct route *route, int status)
{
    if (traits.kind == BLOCKING && record->trial)
        trial_leave(record);
    if (route)
        route_leave(record, route, status);
    if (traits.completes && births_pending)
        birth_after_wait();
    lane->now.call = CALL_NONE;
}

/* NOLINTBEGIN(bugprone-macro-parentheses): `parameters` and `values` bring their own */
#define CALL_LIBRARY(name, parameters, values) ((int(*) parameters)real[CALL_##name]) values
#define SPREAD(...) __VA_ARGS__
/* Only MPI_Bcast gets here. The cast lets it compile in the other wrappers, where it folds away. */
#define CALL_RECAST(parameters, values)                                                            \
    ((int (*)(struct communicator *, SPREAD parameters))recast)(record, SPREAD values)
static any_function volatile const recast = (any_function)recast_bcast;

/* A route that holds a pair of values or has a band gets a function of its own, to spare all others
 * its cost. That takes up the call where the first left it, with the communicator in the lane. */
#define QUICK_PATH(name, parameters, values, bytes, given, paired)                                 \
    {                                                                                              \
        __attribute__((unused)) bool quick = true;                                                 \
        struct arguments arguments = {SPREAD given};                                               \
        struct lane *lane = (struct lane *)mpit_lane;                                              \
        struct communicator *record = paired ? lane->last.comm                                     \
                                      : traits_##name.kind == NO_COMM                              \
                                          ? NULL                                                   \
                                          : comm_peek(*arguments.comm);                            \
        bool known = paired || is_usual(lane, traits_##name, record);                              \
        struct route *route = known ? route_of(record, traits_##name) : NULL;                      \
        if (!paired && traits_##name.collective != COLLECTIVE_NONE)                                \
            lane->last.comm = record;                                                              \
        if (!paired && route && UNLIKELY(route->kind != ROUTE_PLAIN))                              \
            return paired_##name values;                                                           \
        uint64_t moved = known ? (bytes) : 0;                                                      \
        if (paired && UNLIKELY(route->kind != ROUTE_PAIR))                                         \
            known &= (route = route_for_size(route, moved)) && route->kind == ROUTE_BAND;          \
        if (UNLIKELY(!known))                                                                      \
            return general_##name values;                                                          \
        enter_quickly(lane, traits_##name, arguments, record, route, moved);                       \
        if (paired)                                                                                \
            hold_pair(route);                                                                      \
        int outcome = CALL_LIBRARY(name, parameters, values);                                      \
        if (paired)                                                                                \
            release_pair(route);                                                                   \
        if (UNLIKELY(outcome != MPI_SUCCESS))                                                      \
            return fail_quickly(lane, &traits_##name, outcome);                                    \
        lane->now.call = CALL_NONE;                                                                \
        return outcome;                                                                            \
    }

#define WRAP(name, parameters, values, bytes, kind_, collective_, completes_, given)               \
    static const struct traits traits_##name = {CALL_##name, kind_, collective_, completes_,       \
                                                sizeof #bytes > sizeof "0"};                       \
    static NOINLINE int general_##name parameters                                                  \
    {                                                                                              \
        __attribute__((unused)) bool quick = false, known;                                         \
        struct arguments arguments = {SPREAD given};                                               \
        struct lane *lane = lane_mine();                                                           \
        struct communicator *record = kind_ == NO_COMM ? NULL : comm_find(*arguments.comm);        \
        uint32_t slot = record ? record->slot_index : 0;                                           \
        struct route *route = NULL;                                                                \
        enter_generally(lane, traits_##name, arguments, record);                                   \
        if (collective_ != COLLECTIVE_NONE)                                                        \
            route = take_route(traits_##name, arguments, record,                                   \
                               route_needs_size(record, collective_) ? (bytes) : 0);               \
        int outcome = CALL_##name == CALL_Bcast && route && route->as_bytes                        \
                          ? CALL_RECAST(parameters, values)                                        \
                          : CALL_LIBRARY(name, parameters, values);                                \
        leave_generally(lane, traits_##name, record, route, outcome);                              \
        if (outcome == MPI_SUCCESS)                                                                \
            count_bytes(lane, traits_##name, slot, bytes, 1);                                      \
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

#define WRAP_BIRTH(name, parameters, arguments, parent, after)                                     \
    static int wrap_##name parameters                                                              \
    {                                                                                              \
        struct visit visit = birth_begin(CALL_##name, parent);                                     \
        int status_ = CALL_LIBRARY(name, parameters, arguments);                                   \
        after;                                                                                     \
        return status_;                                                                            \
    }

#define MADE (status_ == MPI_SUCCESS ? newcomm : NULL)
#define WRAP_DERIVE(name, parameters, arguments, bytes)                                            \
    WRAP_BIRTH(name, parameters, arguments, comm, birth_end_derive(visit, comm, MADE))
#define WRAP_IDUP(name, parameters, arguments, bytes)                                              \
    WRAP_BIRTH(name, parameters, arguments, comm, birth_end_idup(visit, comm, MADE, request))
#define WRAP_GATHER(name, parameters, arguments, bytes, parent)                                    \
    WRAP_BIRTH(name, parameters, arguments, parent, birth_end_gather(visit, parent, MADE))
#define WRAP_OPEN(name, parameters, arguments, bytes, parent)                                      \
    WRAP_BIRTH(name, parameters, arguments, parent, birth_end(visit))

#define WRAP_WINDOW(name, parameters, arguments, bytes)                                            \
    WRAP_BIRTH(name, parameters, arguments, comm,                                                  \
               end_window(visit, status_ == MPI_SUCCESS ? handle : NULL))

static void end_window(struct visit visit, const MPI_Win *made)
{
    if (made)
        pvars_offer_window(*made);
    birth_end(visit);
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
