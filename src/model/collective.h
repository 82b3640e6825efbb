/* The collectives that a setting can belong to. Each has a nonblocking form, which libraries
 * tune separately: COLLECTIVE_NONBLOCKING plus the blocking one's number. */
#ifndef MPIT_MODEL_COLLECTIVE_H
#define MPIT_MODEL_COLLECTIVE_H

/* clang-format off */
#define COLLECTIVES(X)                                                                             \
    X(allgather) X(allgatherv) X(allreduce) X(alltoall) X(alltoallv) X(alltoallw) X(barrier)       \
    X(bcast) X(exscan) X(gather) X(gatherv) X(reduce) X(reduce_scatter) X(reduce_scatter_block)    \
    X(scan) X(scatter) X(scatterv) X(neighbor_allgather) X(neighbor_allgatherv)                    \
    X(neighbor_alltoall) X(neighbor_alltoallv) X(neighbor_alltoallw)

enum collective {
#define X(name) COLLECTIVE_##name,
    COLLECTIVES(X)
#undef X
    COLLECTIVE_NONBLOCKING,
    COLLECTIVE_COUNT = 2 * COLLECTIVE_NONBLOCKING,
    COLLECTIVE_NONE = COLLECTIVE_COUNT
};
/* clang-format on */

/* "bcast", "ibcast" */
const char *collective_name(enum collective collective);
/* By that name or its function's, in any case. COLLECTIVE_NONE for any other, and for NULL. */
enum collective collective_named(const char *name);

#endif
