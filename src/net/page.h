/* The memory that one rank shares with its daemon: counters out, orders in.
 *
 * It is a sealed memfd, so it has no name to find, plant or leave behind, and needs no room in
 * /dev/shm. It is large but sparse: only what is used is ever touched. The daemon maps all of it.
 * A rank maps it only as far as its first stats block, and each other stats block when a thread
 * needs that. The daemon treats all that a rank wrote as untrusted, since a wild pointer can reach
 * it. */
#ifndef MPIT_NET_PAGE_H
#define MPIT_NET_PAGE_H

#include <stdatomic.h>
#include <stdint.h>

#include "model/call.h"
#include "model/comms.h"
#include "model/sizes.h"
#include "model/value.h"
#include "net/env-log.h"
#include "net/page-end.h"
#include "net/page-tallies.h"
#include "net/page-usage.h"
#include "net/page-waits.h"
#include "vars/plugin.h"

enum {
    PAGE_THREADS = 256, /* threads in MPI at once; any more are not counted */
    PAGE_COMMS = 4096,  /* communicators alive at once; any more are counted in SLOT_OTHERS */
    PAGE_TICKETS = 128, /* agreements under way at once */
    PAGE_CATALOG = 8 << 20,
    MOST_TWINS = 256, /* alive on a rank, for changes and trials */
    ORDER_SETTINGS = 32,
    TRIAL_CANDIDATES = 48,
    TRIAL_BATCHES = 1024,
    SIZE_CLASSES = 32, /* class k is calls of 4^k bytes up to 4^(k+1); class 0 includes none */
    DATATYPE_BITS = 8,
    COMM_NAME_ROOM = 128,
    PAGE_OWNERS = 16, /* different ways in which components share a communicator's collectives */
    OWNERS_ROOM = 512,
};

enum { SLOT_OTHERS, SLOT_WORLD, NO_SLOT = PAGE_COMMS /* for a call on no communicator */ };

/* What a thread is doing. The front reads this much of a stats block. All but `call` and `started`
 * stay as they are when the call returns. */
struct thread_state {
    union {
        struct {
            uint32_t call; /* enum call_id */
            uint16_t slot, shape;
        };
        uint64_t shape_name;
    };
    int32_t peer, tag;
    uintptr_t caller; /* the call's return address in the program, past any language binding */
    uint64_t bytes;   /* in a call that moves data; it may be 0 until the call has succeeded */
    uintptr_t stack;  /* the stack pointer that the program will have at `caller` */
    /* In ticks, or 0 in an untimed call. The daemon puts its estimate here, negated, when it finds
     * that an untimed call is taking long, and in `doubt` how far off that may be. */
    int64_t started, doubt;
    /* Nonzero sends the thread's next call through thread_stats_refresh(). */
    _Atomic uint32_t attention;
};

enum { RECENT_SHAPES = 64, SHAPE_BITS = 10 };

/* One thread's counters. It is their only writer, so they need no lock and share no cache line. */
struct thread_stats {
    _Alignas(128) struct thread_state now;
    _Atomic uint32_t last_shape; /* in use, from 1 on */
    /* The rest, but for `shapes`, is the thread's own notes. */
    uint32_t next_evicted;
    bool is_in_page;
    struct {
        struct shape *shape;
        uint64_t sent, datatype_size;
        uintptr_t datatype;
    } last;
    struct thread_waits waits;
    struct shape shapes[THREAD_SHAPES];
    uint16_t recent[CALL_COUNT][RECENT_SHAPES]; /* places, by the low bits of the caller */
    uint16_t buckets[1 << SHAPE_BITS];
    uintptr_t datatypes[1 << DATATYPE_BITS];
    uint64_t datatype_sizes[1 << DATATYPE_BITS];
};

/* One communicator, as one member sees it. */
struct slot {
    _Alignas(128) uint64_t collectives; /* blocking ones entered */
    _Atomic uint64_t trigger;           /* from the daemon: look at `ticket` in this collective */
    uintptr_t last_caller;              /* of any collective */
    uint64_t other_collectives;         /* nonblocking ones, and those that make something */
    _Atomic uint32_t ticket;
    uint32_t job_change;
    uint64_t unsuited;
    _Atomic uint64_t stopped_before, released; /* a collective, in a replay; see backend/replay.h */
    _Atomic uint64_t id;                       /* 0 while the slot is being filled in */
    int32_t size, rank;
    int32_t first_own_place, first_peer_place; /* see struct arrival */
    uint16_t made_by;                          /* enum call_id */
    uint8_t switchable, freed;
    uint8_t owners; /* a place among the page's; 0 if they are not known */
    char name[COMM_NAME_ROOM];
};

enum { ROUTE_PROCESS = 0 }; /* beside enum mpit_route: write the value once, for the whole rank */

struct order_setting {
    char name[NAME_ROOM], value[VALUE_ROOM];
    uint8_t route, collective;
    uint8_t withdraw; /* forget this variable instead of setting it */
    uint8_t neutral;  /* the value is what the library does unasked */
    uint32_t conditions;
    uint32_t stamp; /* the change that gave the value: between two, the later wins */
    struct sizes sizes;
    struct {
        char name[NAME_ROOM];
        int32_t value;
    } needs[2];
};

/* What makes an order a trial. Its settings then only describe variables, and change nothing. */
struct order_trial {
    uint32_t candidates; /* 0 in any other order */
    uint32_t collective; /* COLLECTIVE_NONE to time them all */
    uint32_t batch_calls, batches, milliseconds;
    uint64_t seed;
    struct sizes sizes;
    uint32_t value_count;
    struct trial_value {
        uint8_t candidate, setting;
        uint8_t neutral, has_needs;
        int32_t value;
        uint32_t conditions;
    } values[2 * TRIAL_CANDIDATES];
};

/* A trial is agreed on like a change, but is numbered apart from them and never logged. */
static inline bool is_trial_id(int64_t id)
{
    return id >= INT64_C(1) << 31;
}

/* The change under way, worked out in full by the daemon. */
struct order {
    uint32_t job_wide, count;
    int64_t expires; /* clock_ns() after which no leader may commit it */
    struct order_trial trial;
    struct order_setting settings[ORDER_SETTINGS];
};

/* How an attempt stands. Votes are combined by taking the greatest. */
enum verdict {
    VERDICT_NONE,
    VERDICT_OPEN,
    VERDICT_COMMITTED,
    VERDICT_CANCELLED,
    VERDICT_LATE,      /* a rank did not answer in time */
    VERDICT_BUSY,      /* a rank is in the middle of making a communicator */
    VERDICT_UNEVEN,    /* ranks are at different calls on some other communicator */
    VERDICT_THREADS,   /* other threads are using other communicators */
    VERDICT_UNUSABLE,  /* a rank cannot write one of the variables */
    VERDICT_NO_TWIN,   /* committed, but there could be no twin; nothing changed */
    VERDICT_OUTRANKED, /* committed, but another component kept the calls; nothing changed */
    VERDICT_REJECTED,  /* committed, but a rank's library then rejected a value; nothing changed */
};

static inline bool verdict_is_taken_back(enum verdict verdict)
{
    return verdict >= VERDICT_NO_TWIN;
}

static inline uint64_t verdict_word(uint32_t attempt, enum verdict verdict)
{
    return (uint64_t)attempt << 8 | verdict;
}

/* An invitation to one attempt at agreeing on the order, at one collective of one communicator. */
struct ticket_terms {
    uint64_t comm, call;
    uint32_t change, attempt;
    uint32_t wait_ms;
    uint32_t all_comms; /* the agreement speaks for every communicator of the job */
};

struct ticket {
    struct ticket_terms terms;
    uint32_t slot, leads; /* for the daemon: this rank's slot, and whether it is the leader */
    /* A verdict_word(). On the leader's page, one compare-and-swap from OPEN settles the race
     * between the leader's commit and the daemon's cancel. Elsewhere it only ends a wait early. */
    _Atomic uint64_t decision;
    _Atomic uint64_t result; /* a verdict_word() from the rank, once it has acted */
};

enum pvar_action { PVAR_READ, PVAR_START, PVAR_STOP, PVAR_RESET, PVAR_WRITE };

/* Asks for readings of all performance variables, after an action on one of them. */
struct pvar_query {
    _Atomic uint32_t number; /* 0 while it is being written, as in the answer */
    uint32_t action;
    int64_t expires; /* clock_ns() after which the action is left out */
    double value;
    char name[NAME_ROOM], object[24]; /* an empty object is all of them */
};

struct pvar_answer {
    _Atomic uint32_t number;
    uint32_t done, failed; /* the action, on how many objects */
    uint32_t size;
    char readings[1 << 20]; /* a packed report */
};

/* The program's latest writes through MPI_T. */
struct write_ring {
    _Atomic uint64_t made;
    uint64_t logged; /* by the daemon */
    struct own_write {
        double time;
        char name[NAME_ROOM], value[VALUE_ROOM];
    } each[128];
};

/* What a rank's latest trial has measured. Only its communicator's first rank has the batches. */
struct trial_log {
    _Atomic uint32_t id, over, batch_count;
    uint32_t leads;
    uint64_t comm;
    struct trial_cost {
        uint64_t calls, ns;
    } costs[COLLECTIVE_NONBLOCKING][SIZE_CLASSES];
    struct trial_batch {
        int64_t number, candidate, calls, unsuited, ns, elapsed_ns;
    } batches[TRIAL_BATCHES];
};

enum miss { MISS_NO_TWIN, MISS_OUTRANKED, MISS_THREADS, MISSES };

enum page_state { PAGE_STARTING, PAGE_RUNNING, PAGE_FINISHED, PAGE_ABORTING, PAGE_UNWATCHED };

struct page {
    uint64_t layout; /* tells one version of mpit from another */
    int32_t rank, any_source;
    _Atomic uint32_t state; /* enum page_state */
    _Atomic uint32_t threads_used, slots_used;
    uint32_t catalog_size;
    double ended; /* clock_wall(), from before the state became FINISHED or ABORTING */
    struct page_end end;

    struct page_waits waits;
    struct page_clock clock;
    uint32_t threads_overlap; /* several may be in MPI at once */
    _Atomic uint32_t last_site, last_object, last_group, last_peer; /* in use, from 1 on */
    _Atomic uint32_t moves; /* of a tally, from a shape to the tables */

    _Atomic uint32_t order_change; /* 0 while `order` is being written */
    struct order order;
    struct ticket tickets[PAGE_TICKETS];
    /* By collective: the last change that a call has run without, times MISSES, plus why. */
    _Atomic uint32_t missed_change[COLLECTIVE_NONBLOCKING];

    struct page_usage usage;
    struct pvar_query pvar_query;
    struct write_ring writes;
    struct trial_log trial;
    struct pvar_answer pvar_answer;

    uint32_t software_size;
    char software[32 << 10]; /* a packed report */
    struct env_log environment;
    char owners[PAGE_OWNERS][OWNERS_ROOM]; /* as in model/owners.h */

    struct slot slots[PAGE_COMMS];
    struct tally by_slot[PAGE_COMMS];
    struct page_site sites[PAGE_SITES];
    struct page_object objects[PAGE_OBJECTS];
    struct page_group groups[PAGE_GROUPS];
    struct page_peer peers[PAGE_PEERS];
    struct thread_stats threads[PAGE_THREADS]; /* a rank must go through backend/thread-stats.c */
    _Alignas(4096) char catalog[PAGE_CATALOG]; /* a packed report: the job's row and variables */
};

/* For a rank: makes zeroed shared memory that starts with the layout word, and gives its
 * descriptor. The mapping ends with stats blocks[0]. */
struct page *page_create(int *fd);
void page_destroy(struct page *page);
/* Maps the stats block that follows this one, with no need for the descriptor. NULL if it cannot.
 */
struct thread_stats *page_map_next_thread_stats(struct thread_stats *stats);
int page_write_catalog(struct page *page, int fd, const void *packed, size_t size);
/* NULL unless fd is sealed memory of the right size from this very version of mpit. */
struct page *page_map(int fd);

#endif
