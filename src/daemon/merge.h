/* Makes one job's figures of several hosts', which have been put one after another. */
#ifndef MPIT_DAEMON_MERGE_H
#define MPIT_DAEMON_MERGE_H

#include "model/report.h"
#include "util/buffer.h"

/* Sums `calls` by name and `comms` by id, and puts them and `ranks` in order. Other tables need
 * nothing. A `comms` row with unknown `collectives` has no say in who is behind. */
void merge_rows(struct report *report);
/* Leaves one struct progress for each communicator, by id. */
void merge_progress(struct buffer *progress_list);

#endif
