/* Where a job's time and bytes went, in words. */
#ifndef MPIT_CLIENT_DESCRIBE_TIME_H
#define MPIT_CLIENT_DESCRIBE_TIME_H

#include "model/report.h"
#include "util/text-table.h"

/* Adds "32%: from 0% (rank 1) to 65% (rank 0)", with the median if there are more ranks. It adds
 * nothing if the time in MPI is unknown. */
void describe_mpi_share(struct buffer *out, const struct report *job);
/* Each shows at most `limit` rows, the greatest first. */
void describe_sites(struct text_table *table, const struct report *job, size_t limit);
void describe_peers(struct text_table *table, const struct report *job, size_t limit);

#endif
