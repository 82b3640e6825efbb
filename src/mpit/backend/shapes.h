/* A thread's shapes, as net/page-tallies.h describes them: finding one, and making room. */
#ifndef MPIT_BACKEND_SHAPES_H
#define MPIT_BACKEND_SHAPES_H

#include "mpit/backend/thread-stats.h"

#pragma GCC visibility push(hidden)

struct shape_key {
    uintptr_t caller;
    struct communicator *comm; /* NULL for none */
    enum call_id call;
    unsigned size_bit;
};

/* It may take the place of any other of the thread's shapes. */
struct shape *shape_find(struct thread_stats *stats, const struct shape_key *key);

/* Where a wrapper's quick path looks for its shape. */
HOT uint16_t *shape_hint(struct thread_stats *stats, enum call_id call, uintptr_t caller)
{
    return &stats->recent[call][caller % RECENT_SHAPES];
}

/* From now on the shape's `sent` counts for this destination. */
void shape_aim(struct shape *shape, int destination);

#pragma GCC visibility pop

#endif
