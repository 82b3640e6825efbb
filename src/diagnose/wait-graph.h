/* Who waits for whom, from a job's `waits` and `arrivals`. */
#ifndef MPIT_DIAGNOSE_WAIT_GRAPH_H
#define MPIT_DIAGNOSE_WAIT_GRAPH_H

#include "model/report.h"

struct waiter {
    const struct wait *rows; /* NULL if nothing is known of the rank */
    size_t count;
    const struct wait *likeliest; /* of those, to be holding it up */
    int64_t next;                 /* a rank that this one waits for, or -1 */
    bool may_go_on;               /* it waits, at some remove, for a rank that does not wait */
    bool in_doubt;                /* or for one that may not really be held up */
    const struct wait *awaited;   /* a wait for this rank, by another */
};

/* What is known about one row of `waits`. */
struct wait_link {
    int64_t peer;   /* the world rank; -1 for any, or UNKNOWN */
    bool matched;   /* the peer has the other half of this transfer */
    bool under_way; /* and it is so large that it may still be running */
};

struct graph_member {
    uint64_t comm;
    int64_t rank, place;
    const struct arrival *arrival;
};

struct wait_graph {
    const struct report *job;
    struct waiter *rows; /* by rank */
    size_t count;
    size_t waiting, unknown;
    struct wait_link *links;
    struct {
        struct graph_member *rows; /* by communicator, then by how far they have come */
        size_t count;
    } members;
};

/* False if the job has no waits, or memory ran out; there is then nothing to free. */
bool wait_graph_make(struct wait_graph *graph, const struct report *job);
void wait_graph_free(struct wait_graph *graph);

static inline const struct wait_link *wait_link(const struct wait_graph *graph,
                                                const struct wait *wait)
{
    return &graph->links[wait - graph->job->waits.rows];
}

static inline bool waiter_waits(const struct waiter *waiter)
{
    return waiter->rows && wait_is_waiting(waiter->rows->kind);
}

/* The members of a communicator that have started fewer collectives than `number`. */
const struct graph_member *wait_graph_before(const struct wait_graph *graph, const char *comm,
                                             int64_t number, size_t *count);

#endif
