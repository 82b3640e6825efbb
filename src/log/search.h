/* Going through the logs, newest first, for the jobs that pass a filter. */
#ifndef MPIT_LOG_SEARCH_H
#define MPIT_LOG_SEARCH_H

#include "client/job.h"
#include "log/filter.h"

struct search {
    struct report found;  /* a job row for each */
    struct job_list list; /* and its entry, at the same place */
    size_t logs;          /* how many there are */
    size_t unreadable;
    size_t unseen; /* older than the last that was found, and not looked at */
};

/* Stops at `limit` jobs, unless that is 0. A log that cannot be read is reported on stderr. */
int search_logs(struct search *search, const struct filter *filter, size_t limit,
                struct mpit_error *err);
void search_free(struct search *search);

#endif
