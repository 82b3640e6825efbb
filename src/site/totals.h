/* Jobs' summaries, added up by one of their properties. */
#ifndef MPIT_SITE_TOTALS_H
#define MPIT_SITE_TOTALS_H

#include <sys/types.h>

#include "site/job-summary.h"

enum total_key { BY_PROGRAM, BY_USER, BY_FINDING, BY_SETTING, BY_HOST, BY_LIBRARY, TOTAL_KEYS };

struct total {
    const char *key; /* for a user, the uid */
    size_t jobs, users;
    size_t faulty_jobs;      /* in which this setting did nothing, or this host was slow */
    size_t unestimated_jobs; /* with a finding whose loss is not known, or with no times */
    double core_hours;
    double lost_core_hours;                     /* NAN if no job's is known */
    double timed_core_hours, useful_core_hours; /* of the jobs whose efficiency is known */
    struct buffer causes;                       /* for total_main_finding() */
    void *uids;
};

/* Start it zeroed, but for `by`. */
struct totals {
    enum total_key by;
    struct total all;
    size_t unchecked_jobs;
    struct {
        struct total **rows;
        size_t count;
    } sorted;
    struct buffer list;
    void *tree;
    bool failed; /* memory ran out */
};

void totals_add(struct totals *totals, const struct job_summary *job, uid_t owner);
/* Fills in `sorted`, worst first. */
void totals_sort(struct totals *totals);
void totals_free(struct totals *totals);

/* The kind of finding that lost most, or else that was found most often. NULL if none was. */
const char *total_main_finding(const struct total *total);

#endif
