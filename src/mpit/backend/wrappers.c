/* The wrappers: one template for each class in calls.txt. Those that run on every message take
 * no lock, allocate nothing and make no system call.
 *
 * Those have two paths. wrap_X is the quick one, for a call that is like the last from its place in
 * the program: it counts before it calls the library, so that it has almost nothing to keep in
 * registers, and it calls nothing else. When anything is unusual (another communicator or datatype,
 * a language binding, a request from the daemon) it jumps to general_X instead. */
#include "mpit/backend/bcast-bytes.h"
#include "mpit/backend/bytes.h"
#include "mpit/backend/comm-create.h"
#include "mpit/backend/general-path.h"
#include "mpit/backend/pvars.h"
#include "mpit/backend/quick-path.h"

/* NOLINTBEGIN(bugprone-macro-parentheses): `parameters` and `values` bring their own */
#define CALL_LIBRARY(name, parameters, values) ((int(*) parameters)real[CALL_##name]) values
#define POSTS(name) __builtin_types_compatible_p(__typeof__(MADE_BY_##name), MPI_Request *)
#define SPREAD(...) __VA_ARGS__
/* Only broadcasts get here. The cast lets it compile in the other wrappers, where it folds away. */
#define CALL_AS_BYTES(is_large, parameters, values)                                                \
    ((int (*)(struct communicator *, SPREAD parameters))bcast_bytes[is_large])(record,             \
                                                                               SPREAD values)
static any_function volatile const bcast_bytes[] = {(any_function)bcast_as_bytes,
                                                    (any_function)bcast_c_as_bytes};

/* A route that holds a pair of values or has a band gets a function of its own, to spare all others
 * its cost. That takes up the call where the first left it, with the shape in the stats block. */
#define QUICK_PATH(name, parameters, values, bytes_, sent_, given, paired)                         \
    {                                                                                              \
        __attribute__((unused)) bool quick = true, early = true, known = true;                     \
        struct arguments arguments = {SPREAD given};                                               \
        struct thread_stats *stats = (struct thread_stats *)mpit_thread;                           \
        if (!paired && UNLIKELY(!thread_is_usual(&stats->now, traits_##name)))                     \
            return general_##name values;                                                          \
        uintptr_t caller = (uintptr_t)__builtin_return_address(0);                                 \
        struct shape *shape =                                                                      \
            paired ? stats->last.shape : SHAPE_AT(stats, *shape_hint(stats, CALL_##name, caller)); \
        if (!paired) {                                                                             \
            if (UNLIKELY(!call_is_usual(shape, traits_##name, arguments, caller)))                 \
                return general_##name values;                                                      \
            stats->now.caller = caller;                                                            \
            stats->now.stack = (uintptr_t)__builtin_dwarf_cfa();                                   \
            IN_THIS_ORDER();                                                                       \
            __attribute__((unused)) struct communicator *record = shape->comm;                     \
            uint64_t found = (bytes_);                                                             \
            if (traits_##name.role == EXCHANGES)                                                   \
                stats->last.sent = (sent_);                                                        \
            if (UNLIKELY(!known) ||                                                                \
                UNLIKELY(traits_##name.moves_data && found - shape->least > shape->span) ||        \
                UNLIKELY(--shape->left < 0))                                                       \
                return general_##name values;                                                      \
            if (traits_##name.moves_data)                                                          \
                stats->now.bytes = found;                                                          \
        }                                                                                          \
        if (traits_##name.collective != COLLECTIVE_NONE)                                           \
            IN_THIS_ORDER();                                                                       \
        struct route *route = route_of(shape->comm, traits_##name);                                \
        if (!paired && route && UNLIKELY(route->kind != ROUTE_PLAIN)) {                            \
            stats->last.shape = shape;                                                             \
            return paired_##name values;                                                           \
        }                                                                                          \
        if (paired && UNLIKELY(route->kind != ROUTE_PAIR)) {                                       \
            route = route_for_size(route, traits_##name.moves_data ? stats->now.bytes : 0);        \
            if (!route || route->kind != ROUTE_BAND) {                                             \
                shape->left++;                                                                     \
                return general_##name values;                                                      \
            }                                                                                      \
        }                                                                                          \
        if (traits_##name.kind == BLOCKING && !pass_trigger(shape->comm_slot, shape->caller))      \
            return general_##name values;                                                          \
        if (route)                                                                                 \
            *arguments.comm = route->target;                                                       \
        enter_quickly(stats, shape, traits_##name, arguments, stats->now.bytes);                   \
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
        int outcome = traits_##name.collective == COLLECTIVE_bcast && route && route->as_bytes     \
                          ? CALL_AS_BYTES(CALL_##name == CALL_Bcast_c, parameters, values)         \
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
