/* What a job's changes add up to. */
#ifndef MPIT_CORE_HISTORY_H
#define MPIT_CORE_HISTORY_H

#include "core/report.h"

const struct change *history_change(const struct report *job, int64_t id);

struct history_scope {
    const struct comm *comm; /* NULL for what holds job-wide */
    bool own_only;           /* leave out what the communicator has from job-wide changes */
    int64_t without;         /* a change to treat as taken back, or 0 */
};

/* Adds to out a `setting` row for each variable that a change has left at some value, newest
 * first. The value is NULL while that change's outcome is unknown. */
void history_in_force(const struct report *job, struct history_scope scope, struct report *out);
/* The same for the whole job: the job-wide settings, then each communicator's own. */
void history_standing(const struct report *job, struct report *out);
/* Finds a variable among such rows, or gives NULL. */
const struct setting *history_setting(const struct report *in_force, const char *name);
/* The newest change that took effect, has not been taken back, and still has a communicator. */
const struct change *history_last_standing(const struct report *job);

#endif
