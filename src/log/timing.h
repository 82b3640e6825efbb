/* The time per call of each MPI function in two stretches of time: either side of a change, or two
 * whole jobs. It comes from sampling, so where samples are too few it is unknown. */
#ifndef MPIT_LOG_TIMING_H
#define MPIT_LOG_TIMING_H

#include <jansson.h>

#include "model/report.h"
#include "util/text.h"

/* Summed over ranks. NAN is unknown. */
struct pace {
    double calls, bytes, seconds;
    double samples; /* moments at which the function was found running, at the least */
    double per_call;
};

struct timed {
    const char *name;
    struct pace side[2];
};

struct timing {
    struct timed *rows; /* those that took most time first; the caller frees it */
    size_t count;
    double span[2]; /* seconds */
};

/* Each stretch reaches to the next change that may have happened, or to the job's start or end.
 * The job needs PART_COUNTERS, PART_CHANGES and PART_CHANGE_SAMPLES. */
struct timing timing_of_change(const struct report *job, const struct change *change);
struct timing timing_of_jobs(const struct report *a, const struct report *b);

/* "12 us", "unknown" or "no calls" */
struct phrase timing_per_call(const struct pace *pace);
/* "-35%", "no clear change" if sampling could explain it, or "" */
struct phrase timing_verdict(const struct timed *timed);
/* An object from function name to its two sides, under these keys, with `ratio` and `clear`. */
json_t *timing_json(const struct timing *timing, const char *first, const char *second);

#endif
