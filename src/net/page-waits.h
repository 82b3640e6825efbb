/* The part of a page from which the daemon learns whether a rank gets on, and what it waits for. */
#ifndef MPIT_NET_PAGE_WAITS_H
#define MPIT_NET_PAGE_WAITS_H

#include <stdatomic.h>
#include <stdint.h>

enum {
    REQUEST_NOTE_BITS = 11,
    THREAD_PROBES = 4,
    POLLS_NOTED = 1024, /* for each of the daemon's questions; later polls take the quick path */
};

/* A call as a thread_state has it. */
struct call_note {
    uint32_t call; /* enum call_id */
    uint16_t slot, shape;
    int32_t peer, tag; /* a nonblocking collective's tag is the low bits of its number */
    uintptr_t caller;
    uint64_t bytes;
};

/* The low bits of a mark say what kind of call looked at a request, and the rest which one. */
enum { MARK_ALL = 1, MARK_ANY, MARK_POLL, MARK_STEP };

/* The last request that had a handle with this hash. Nothing clears it when it completes. */
struct request_note {
    struct call_note posted;
    uint32_t handle; /* its low bits */
    uint32_t mark;   /* 0 until it is waited for */
};

struct thread_waits {
    /* The daemon puts a mark here, and sets `attention`. The thread's next call clears it, unless
     * that is a poll in which nothing completes. */
    _Atomic uint32_t asked;
    uint32_t polls, polled; /* of that kind under this mark, and the requests that they had */
    uint32_t poll_call;
    uint32_t mark;                          /* of the thread's last blocking wait */
    uint32_t unknown;                       /* the last mark under which some request had no note */
    int32_t destination, send_tag;          /* of a call that both sends and receives */
    struct call_note probes[THREAD_PROBES]; /* `shape` has the low bits of the mark */
    struct request_note requests[1 << REQUEST_NOTE_BITS];
};

struct page_waits {
    /* MPI_Init or MPI_Finalize, while the rank is in it. Other calls may be made inside those. */
    _Atomic uint32_t outer_call;
    uintptr_t outer_caller;
    uint32_t complete_handle; /* which the library gives for sends that are already over, or 0 */
    int32_t library_threads;  /* started by MPI_Init; -1 if the program may not call from several */
};

#endif
