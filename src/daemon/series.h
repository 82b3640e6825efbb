/* The tables that grow as a job runs. Old samples are thinned, so that neither the daemon nor the
 * log grows with time. In each function, `now` has the figures as they are at `time`. */
#ifndef MPIT_DAEMON_SERIES_H
#define MPIT_DAEMON_SERIES_H

#include "store/store.h"

#define SERIES_PARTS (PART_SAMPLES | PART_CHANGE_SAMPLES | PART_SET_VARIABLES)

/* Rows. A table passes its limit by one moment's at most. */
enum { MOST_PVAR_SAMPLES = 4000, MOST_CALL_SAMPLES = 20000, MOST_CHANGE_SAMPLES = 60000 };

struct series {
    struct report *known;
    struct followed tables; /* for store_follow() */
    double pvars_sampled;
};

/* `known` has the job's variables, and any samples that an earlier worker logged. */
void series_start(struct series *series, struct report *known);
/* Keeps the `calls`; the first time, also as the job's start. */
void series_add_calls(struct series *series, const struct report *now, double time);
/* Keeps the new `spreads` of world and of unbound variables. True if it had to thin them. */
bool series_add_pvars(struct series *series, const struct report *now, double time);
/* Keeps the `calls` as the newest change is asked for, or has its outcome and so is `done`. Nothing
 * is kept of a change that did not happen. */
void series_add_change(struct series *series, const struct report *change, bool done,
                       const struct report *now, double time);

#endif
