/* Counting and timing one call, in any circumstances. The wrappers' quick path does the same for
 * the usual ones. */
#ifndef MPIT_BACKEND_VISIT_H
#define MPIT_BACKEND_VISIT_H

#include "mpit/backend/frames.h"
#include "mpit/backend/shapes.h"

#pragma GCC visibility push(hidden)

/* A call may run the program's callbacks, and so other calls. Their time is not also its own. */
struct visit {
    struct thread_stats *stats;
    enum call_id call;
    bool is_nested;
    struct outer_call {
        struct shape_key key;
        int32_t peer, tag;
        uint64_t bytes;
        uintptr_t stack;
    } outer;
};

#define BYTES_UNKNOWN UINT64_MAX

/* `at` is any frame between the program and here. `comm` may be NULL. */
void visit_enter(struct visit *visit, enum call_id call, struct frame_at *at,
                 struct communicator *comm, uint64_t bytes);
/* Corrects the bytes, and gives the shape that now has the call. */
struct shape *visit_set_bytes(struct thread_stats *stats, uint64_t bytes);
void visit_leave(const struct visit *visit);
/* Adds the time until now to the thread's call, and leaves it untimed. */
void visit_stop_clock(struct thread_stats *stats);

/* The same, for a call that moves no data. */
struct visit visit_begin(enum call_id call, struct communicator *comm);
void visit_end(struct visit visit);

#pragma GCC visibility pop

#endif
