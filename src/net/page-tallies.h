/* The part of a page that says where a rank's calls, bytes and time went.
 *
 * A wrapper adds only to one `shape` in its thread's stats block. When the thread needs that shape
 * for other calls, it moves the tally into the rank's tables. So a total is a table's figure plus
 * those of the shapes that name it, and daemon/tallies.h does that sum. */
#ifndef MPIT_NET_PAGE_TALLIES_H
#define MPIT_NET_PAGE_TALLIES_H

#include "util/elf-notes.h"
#include "util/ticks.h"

enum {
    THREAD_SHAPES = 512,
    PAGE_SITES = 4096,
    PAGE_OBJECTS = 128,
    PAGE_GROUPS = 4096,
    PAGE_PEERS = 16384,
    UNLISTED = 0, /* in each of the last four tables, the entry for all that found no room */
    NO_PEER = -1,
    SIZE_BITS = 64 /* a call's size_bit is the highest bit of its bytes, or 0 with none */
};

struct page_clock {
    uint8_t uses_counter; /* or else a tick is a nanosecond of clock_ns() */
    int64_t per_second;
    int64_t read_cost;    /* in sixteenths of a tick */
    int64_t began, ended; /* as MPI_Init returns, and as the rank finishes or is found dead */
    int64_t looked;       /* when the daemon last saw the rank running */
};

static inline int64_t page_ticks(const struct page_clock *clock)
{
    return clock->uses_counter ? ticks_of_counter() : clock_ns();
}

/* Calls and bytes are exact. `error` bounds the part of `ticks` that is estimated. */
struct tally {
    uint64_t calls, bytes;
    int64_t ticks, error;
    unsigned __int128 squares; /* the sum of those of each call's ticks */
};

/* The calls of one function from one place, on one communicator, and with one size_bit. */
struct shape {
    _Alignas(64) uintptr_t caller;
    union shape_name {
        struct {
            uint32_t call;  /* enum call_id */
            uint16_t slot;  /* or NO_SLOT */
            uint16_t place; /* of the shape; see SHAPE_AT() */
        };
        uint64_t all;
    } name;
    struct tally tally;
    uint64_t sent; /* to the page's peers[peer], and not yet in that entry */
    int32_t left;  /* calls in this batch; see backend/batches.c */
    uint8_t is_timed;

    /* What a wrapper's arguments must be for it to use the shape without a search. */
    uintptr_t handle, datatype;
    uint64_t datatype_size, least, span; /* bytes are from `least` to `least + span` */
    struct communicator *comm;
    struct slot *comm_slot;
    int32_t destination;

    int32_t peer;     /* or NO_PEER */
    uint64_t comm_id; /* the slot is still that communicator's if it has this id */
    uint16_t site, group, next;
    uint8_t size_bit, is_stale;

    struct batch_state {
        int64_t began, ticks_before, calls;
        int64_t wall, inside, deviation; /* running means of steady timed batches, times 16 */
        int64_t debt, missed, missed_each;
    } batch;
};

/* A place counts words, which a processor scales for nothing. Place 0 matches no call. */
#define SHAPE_WORDS (sizeof(struct shape) / sizeof(uint64_t))
#define SHAPE_AT(stats, place) ((struct shape *)((uint64_t *)(stats)->shapes + (place)))

/* A place in the program that calls one function. It is past any language binding. */
struct page_site {
    uintptr_t address; /* to which the call returns */
    uint16_t call, object, next;
    struct tally tally;
};

/* A program or shared library that has a site. One that was unloaded stays. */
struct page_object {
    uintptr_t bias, start, end;   /* an address less `bias` is its offset in the object */
    char build_id[BUILD_ID_ROOM]; /* in hex */
    char path[1024];
};

/* The calls of one function with one size_bit. Collectives also go by communicator, until half of
 * the table is used; `comm_id` is 0 in all other groups. */
struct page_group {
    uint64_t comm_id;
    uint16_t call, next;
    uint8_t size_bit; /* SIZE_BITS for any, when the table is nearly full */
    struct tally tally;
};

struct page_peer {
    int32_t rank; /* in world */
    uint16_t next;
    uint64_t bytes;
};

#endif
