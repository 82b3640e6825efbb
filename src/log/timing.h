/* The time per call of each MPI function in two stretches of time: either side of a change, or two
 * whole jobs. */
#ifndef MPIT_LOG_TIMING_H
#define MPIT_LOG_TIMING_H

#include <jansson.h>

#include "model/report.h"
#include "util/text.h"

/* Summed over ranks. NAN is unknown. */
struct pace {
    double calls, bytes, seconds;
    double samples; /* the calls; in format 1, the moments at which one was found running */
    double per_call;
    double low, high; /* its 95% interval */
};

struct timed {
    const char *name;
    struct pace side[2];
    /* If `touched`, the figures are for just the calls that a change is about. */
    bool touched;
    const char *comm, *sizes; /* NULL for all */
};

struct timing {
    struct timed
        *rows; /* those touched, and then those that took most time, first; the caller frees it */
    size_t count;
    double span[2]; /* seconds */
};

/* Each stretch reaches to the next change that may have happened, or to the job's start or end.
 * The job needs PART_COUNTERS, PART_CHANGES, PART_CHANGE_SAMPLES and PART_CHANGE_TIMES. */
struct timing timing_of_change(const struct report *job, const struct change *change);
/* These need PART_CALL_SIZES in place of the last. */
struct timing timing_of_jobs(const struct report *a, const struct report *b);

/* "12 us (11 us to 13 us)", "unknown" or "no calls" */
struct phrase timing_per_call(const struct pace *pace);
/* "-35%", "no clear change" if the intervals overlap, or "" */
struct phrase timing_verdict(const struct timed *timed);
/* An object from function name to its two sides, under these keys, with `ratio` and `clear`. */
json_t *timing_json(const struct timing *timing, const char *first, const char *second);

#endif
