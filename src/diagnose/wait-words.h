/* A rank's wait in words. */
#ifndef MPIT_DIAGNOSE_WAIT_WORDS_H
#define MPIT_DIAGNOSE_WAIT_WORDS_H

#include "diagnose/wait-graph.h"
#include "util/buffer.h"

/* The first word for a running job, and the second for one that has ended. */
static inline const char *now_or_then(const struct report *job, const char *now, const char *then)
{
    return job->jobs.rows->state == JOB_RUNNING ? now : then;
}

/* Adds " at solver.c:88", or nothing if that site is not known. */
void wait_site_describe(struct buffer *out, const struct report *job, int64_t site);
/* Adds "MPI_Allreduce number 40213 on world", or "MPI_Irecv from rank 2 (tag 99, 4 B) on world". */
void wait_operation_describe(struct buffer *out, const struct wait_graph *graph,
                             const struct wait *wait);
/* Adds a line: "Rank 1 (node05) has been in MPI_Waitall at halo.c:31 for 12 s, waiting for ...". */
void wait_describe_rank(struct buffer *out, const struct wait_graph *graph, int64_t rank);
/* Adds a line for each of the largest groups of ranks that wait in one call at one site, leaving
 * out those for which `told` is true. */
void wait_describe_others(struct buffer *out, const struct wait_graph *graph, const bool *told);

#endif
