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
/* For a daemon's reply with one change: where it is in force, if it was applied; and the command
 * that would run the job again with it, if it needs a restart. */
void describe_applied(struct buffer *out, const struct report *reply);
void describe_restart(struct buffer *out, const struct report *reply);

#endif
