/* The folder in which every user's jobs leave a summary each; see docs/site.md. */
#ifndef MPIT_SITE_DROP_FOLDER_H
#define MPIT_SITE_DROP_FOLDER_H

#include <sys/types.h>

#include "site/job-summary.h"
#include "store/logs.h"

/* Seconds between the summaries of a job that runs. One that is much older is of a lost job. */
#define DROP_RENEWAL 600.0

/* Adds or replaces the summary of the job with this log, in one step. It never makes the folder. */
int drop_put(const char *folder, const struct log_entry *log, const struct buffer *summary,
             struct mpit_error *err);

enum skipped { SKIPPED_MALFORMED, SKIPPED_HUGE, SKIPPED_LINKED, SKIPPED_UNREADABLE, SKIPPED_KINDS };

struct drop_reading {
    double earliest, latest; /* jobs that started outside these may be passed over */
    /* Called for each summary, by one thread at a time. */
    void (*take)(void *context, const struct job_summary *summary, uid_t owner);
    void *context;

    /* Filled in. */
    size_t skipped[SKIPPED_KINDS];
    bool is_unprotected; /* users can remove each other's files */
};

int drop_read(const char *folder, struct drop_reading *reading, struct mpit_error *err);

#endif
