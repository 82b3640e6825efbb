/* A job's rows in words, the same in every command and in the dashboard. Each table is left out
 * if it would be empty. */
#ifndef MPIT_CLIENT_DESCRIBE_H
#define MPIT_CLIENT_DESCRIBE_H

#include "model/report.h"
#include "util/text-table.h"
#include "util/text.h"

/* How long it has run, or ran. */
double job_seconds(const struct job *job);
/* "Open MPI 4.1.4" */
struct phrase describe_library(const struct job *job);
/* "4", or "2 of 4" for a partial job. */
struct phrase describe_size(const struct job *job);
/* The time of all ranks together, which shares of "all time" are of. */
double job_rank_seconds(const struct report *job);
/* The part of all ranks' time that was found in MPI, or NAN. */
double job_mpi_share(const struct report *job);
/* Adds "node1,node2". */
void describe_hosts(struct buffer *out, const struct report *job);

/* One line for each row of `jobs`. */
void describe_jobs(struct text_table *table, const struct report *jobs);
void describe_notes(struct text_table *table, const struct report *job);
/* The functions that took most time, at most `limit` of them. */
void describe_calls(struct text_table *table, const struct report *job, size_t limit);
void describe_comms(struct text_table *table, const struct report *job, bool with_freed);
/* "name: ignore (0) -> pipeline (3)". The report has the variables, to name values by. */
void describe_setting(struct buffer *out, const struct report *job, const struct setting *setting);

struct place_text {
    char s[160];
};

/* "job-wide" for a NULL id. Otherwise "on" and the communicator's name, or if it has none, its id
 * and the function that made it. */
struct place_text describe_place(const struct report *job, const char *id);
/* Adds ", from collective call 9783 on world", if the change came into force. */
void describe_landings(struct buffer *out, const struct report *job, const struct change *change);

/* The rest are for a daemon's reply with one change. What came of it: */
void describe_outcome(struct buffer *out, const struct report *reply, bool dry_run);
/* Where it is in force, if it took effect anywhere. */
void describe_reach(struct buffer *out, const struct report *reply);
/* The command that would run the job again with it, if it needs a restart. */
void describe_restart(struct buffer *out, const struct report *reply);

#endif
