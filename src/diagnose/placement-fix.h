/* The fixes for faults of placement. Each adds remedies if a launch line can mend the fault, and
 * gives the sentence that stands otherwise. */
#ifndef MPIT_DIAGNOSE_PLACEMENT_FIX_H
#define MPIT_DIAGNOSE_PLACEMENT_FIX_H

#include "diagnose/host-ranks.h"

const char *fix_shared_cores(struct report *job, const struct rank_group *group, int64_t threads);
const char *fix_threads(struct report *job, const struct rank_group *group);
const char *fix_quota(struct report *job, const struct rank_group *group);
const char *fix_crowded_host(struct report *job, const struct rank_group *group);

/* How many cores fix_threads() gives each rank, or 0 if there is not one for each. */
int64_t cores_for_each_rank(const struct report *job, const struct rank_group *group);

#endif
