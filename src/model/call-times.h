/* The time per call of some of a job's calls, and how sure that figure is. */
#ifndef MPIT_MODEL_CALL_TIMES_H
#define MPIT_MODEL_CALL_TIMES_H

#include "model/report.h"
#include "model/sizes.h"

struct call_scope {
    const char *name; /* its large-count form counts too */
    const char *comm; /* NULL for all */
    struct sizes sizes;
};

/* The range that the `call_sizes` which have any of these sizes cover. */
struct sizes call_sizes_covering(struct sizes sizes);
/* Sums the `call_sizes` of `to` less those of `from`, which may be NULL, into the row's figures.
 * They stay unknown if those rows do not tell such calls from others. One call takes `ranks`. */
void call_times_between(struct change_time *row, struct call_scope scope, const struct report *from,
                        const struct report *to, int64_t ranks);

/* The row for the other side of the same calls, or NULL. */
const struct change_time *change_time_after(const struct report *job,
                                            const struct change_time *before);
/* Whether the two intervals are apart. */
bool change_times_differ(const struct change_time *before, const struct change_time *after);
/* "12 us (11 us to 13 us)", "unknown" or "no calls" */
struct phrase change_time_text(const struct change_time *row);
/* "-35%", "no clear change", or "" if either side has no interval. */
struct phrase change_time_verdict(const struct change_time *before,
                                  const struct change_time *after);

#endif
