/* Makes one job's figures of several hosts', which have been put one after another. */
#ifndef MPIT_DAEMON_MERGE_H
#define MPIT_DAEMON_MERGE_H

#include "model/report.h"
#include "util/buffer.h"

/* Sums `calls` by name and `comms` by id, and puts them and `ranks` in order. Other tables need
 * nothing. A `comms` row with unknown `collectives` has no say in who is behind. */
void merge_rows(struct report *report);
/* The part of that which sums `call_sizes`. */
void merge_call_sizes(struct report *report);
/* At the head: turns `size_counts`, which must be in order, into the text of calls.sizes. */
void merge_sizes_into_calls(struct report *report);
/* Leaves one struct progress for each communicator, by id. */
void merge_progress(struct buffer *progress_list);

typedef int comparison(const void *, const void *);
/* Folds `count` equal rows into the first. */
typedef void folding(struct report *report, void *rows, size_t count);
/* Sorts rows of `size` bytes each, folds those that are equal, and gives how many are left. */
size_t merge_fold(struct report *report, void *rows, size_t count, size_t size, comparison *compare,
                  folding *combine);
/* Unknown if either is, and never more than INT64_MAX. */
int64_t merge_sum(int64_t a, int64_t b);
/* The text of a set from util/ranges.h, which it frees. NULL if that is empty. */
const char *merge_ranges(struct report *report, struct buffer *set);

#endif
