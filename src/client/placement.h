/* Where a job's ranks ran and what carried their bytes, in words. */
#ifndef MPIT_CLIENT_PLACEMENT_H
#define MPIT_CLIENT_PLACEMENT_H

#include "model/report.h"
#include "util/text-table.h"

/* A table of the ranks' CPUs and threads, and a line for each CPU quota. In a large job it has the
 * first ranks, and those that waited longest for a CPU. */
void describe_placement(struct text_table *table, const struct report *job);
/* Adds "CPUs 0-3 (NUMA node 0), 5 threads (4 busy), waited for a CPU 2% of the time", or as much of
 * that as is known. */
void describe_rank_placement(struct buffer *out, const struct rank *rank);
/* Adds "within a host: tcp", and its evidence if asked. */
void describe_transport(struct buffer *out, const struct transport *transport, bool with_evidence);
void describe_transports(struct text_table *table, const struct report *job);

#endif
