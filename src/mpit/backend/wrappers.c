/* The wrappers: one template for each class in calls.txt. Those that run on every message take
 * no lock, read no clock, allocate nothing and make no system call. */
#include "mpit/backend/agree.h"
#include "mpit/backend/birth.h"
#include "mpit/backend/bytes.h"
#include "mpit/backend/pvars.h"
#include "mpit/backend/route.h"

/* NOLINTBEGIN(bugprone-macro-parentheses): `parameters` and `arguments` bring their own */
#define CALL_LIBRARY(name, parameters, arguments) ((int(*) parameters)real[CALL_##name]) arguments

#define LEAVE(name, bytes)                                                                         \
    lane->now.call = CALL_NONE;                                                                    \
    uint64_t moved = status_ == MPI_SUCCESS ? (bytes) : 0;                                         \
    lane_count(lane, CALL_##name, moved)

#define ENTER_COMM(name)                                                                           \
    struct lane *lane = lane_mine();                                                               \
    struct communicator *record = comm_find(comm);                                                 \
    uint32_t slot = record->slot_index;                                                            \
    lane->now.slot = slot;                                                                         \
    lane->now.call = CALL_##name

#define LEAVE_COMM(name, bytes)                                                                    \
    LEAVE(name, bytes);                                                                            \
    tally_add(&lane->by_slot[slot], moved)

#define WRAP_PLAIN(name, parameters, arguments, bytes)                                             \
    static int wrap_##name parameters                                                              \
    {                                                                                              \
        struct lane *lane = lane_mine();                                                           \
        lane->now.call = CALL_##name;                                                              \
        int status_ = CALL_LIBRARY(name, parameters, arguments);                                   \
        LEAVE(name, bytes);                                                                        \
        return status_;                                                                            \
    }

#define WRAP_WAIT(name, parameters, arguments, bytes, count, requests)                             \
    static int wrap_##name parameters                                                              \
    {                                                                                              \
        struct lane *lane = lane_mine();                                                           \
        lane->now.call = CALL_##name;                                                              \
        bool births = UNLIKELY(births_pending);                                                    \
        if (births)                                                                                \
            birth_before_wait(count, requests);                                                    \
        int status_ = CALL_LIBRARY(name, parameters, arguments);                                   \
        if (births)                                                                                \
            birth_after_wait();                                                                    \
        LEAVE(name, bytes);                                                                        \
        return status_;                                                                            \
    }

#define WRAP_ON_COMM(name, parameters, arguments, bytes, before)                                   \
    static int wrap_##name parameters                                                              \
    {                                                                                              \
        ENTER_COMM(name);                                                                          \
        before;                                                                                    \
        int status_ = CALL_LIBRARY(name, parameters, arguments);                                   \
        LEAVE_COMM(name, bytes);                                                                   \
        return status_;                                                                            \
    }

#define WRAP_P2P(name, parameters, arguments, bytes)                                               \
    WRAP_ON_COMM(name, parameters, arguments, bytes, (lane->now.peer = peer, lane->now.tag = tag))
#define WRAP_PERSISTENT(name, parameters, arguments, bytes)                                        \
    WRAP_ON_COMM(name, parameters, arguments, bytes, record->nonblocking++)

#define WRAP_ROUTED(name, parameters, arguments, bytes, before, collective, in_place, op, count)   \
    static int wrap_##name parameters                                                              \
    {                                                                                              \
        ENTER_COMM(name);                                                                          \
        before;                                                                                    \
        struct route *route = record->routes[collective];                                          \
        if (route && UNLIKELY(!route->plain))                                                      \
            route = route_enter(record, collective, in_place, op, count);                          \
        if (route)                                                                                 \
            comm = route->target;                                                                  \
        int status_ = CALL_LIBRARY(name, parameters, arguments);                                   \
        if (route && UNLIKELY(status_ != MPI_SUCCESS || !route->plain))                            \
            route_leave(record, route, status_);                                                   \
        LEAVE_COMM(name, bytes);                                                                   \
        return status_;                                                                            \
    }

HOT void count_collective(struct communicator *record)
{
    struct slot *slot = record->slot;
    if (UNLIKELY(++slot->collectives == atomic_load_explicit(&slot->trigger, memory_order_relaxed)))
        agree_on_change(record);
}

#define WRAP_COLL(name, parameters, arguments, bytes, collective, ...)                             \
    WRAP_ROUTED(name, parameters, arguments, bytes, count_collective(record), collective,          \
                __VA_ARGS__)
#define WRAP_ICOLL(name, parameters, arguments, bytes, collective, ...)                            \
    WRAP_ROUTED(name, parameters, arguments, bytes, record->nonblocking++,                         \
                COLLECTIVE_NONBLOCKING + collective, __VA_ARGS__)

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
