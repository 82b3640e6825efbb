/* Finding a job, running or past, and reading it. The commands and the dashboard share this. */
#ifndef MPIT_CLIENT_JOB_H
#define MPIT_CLIENT_JOB_H

#include "model/report.h"
#include "store/logs.h"

struct job_ref {
    char id[JOB_ID_LENGTH + 1];
    char log[PATH_MAX]; /* empty if it has none */
    bool has_daemon;    /* when it was found */
    bool running;       /* ...and the job was not known to have ended */
};

struct job_entry {
    struct log_entry log; /* with an empty file name for a running job that has no log */
    bool has_daemon, running;
};

struct job_list {
    struct job_entry *rows; /* newest first; the caller frees it */
    size_t count;
};

/* If the home does not answer, it has only the jobs that are running on this host. */
int job_list(struct job_list *list, struct mpit_error *err);
struct job_ref job_from_entry(const struct job_entry *entry);

/* `typed` is an id, the start of one, Slurm's JOB or JOB.STEP, "last" or a log's path. NULL means
 * the only running job. */
int job_find(struct job_ref *job, const char *typed, struct mpit_error *err);
/* The same, but if `typed` is NULL and no job is running, it waits up to 15 s for one that is
 * starting on this host. */
int job_await(struct job_ref *job, const char *typed, struct mpit_error *err);

/* Whether the programs and libraries that it names are the user's own choice, and so may run. */
bool job_is_own(const struct job_ref *job);

/* Fills an empty report: from the daemon if it answers, or else from the log, whose job row then
 * says when it was last `updated`, and is `lost` if nobody is left to finish it. */
int job_read(const struct job_ref *job, struct report *report, unsigned parts,
             struct mpit_error *err);
/* The same for fresh readings of performance variables, with the counters. */
int job_read_pvars(const struct job_ref *job, struct report *report, struct mpit_error *err);
/* The same for the ranks' stacks as they are now, which may stop a rank for a moment. */
int job_read_stacks(const struct job_ref *job, struct report *report, struct mpit_error *err);
/* The same, without troubling the daemon. */
int job_read_log(const struct job_ref *job, struct report *report, unsigned parts,
                 struct mpit_error *err);

#endif
