/* What the worker knows about the job beyond the counters, and the log that mirrors it. */
#ifndef MPIT_DAEMON_RECORD_H
#define MPIT_DAEMON_RECORD_H

#include "daemon/change-times.h"
#include "daemon/cluster.h"
#include "daemon/series.h"
#include "daemon/site-names.h"
#include "daemon/trouble.h"
#include "daemon/writer.h"
#include "vars/plugin.h"

struct record {
    struct host *host;
    struct tree *tree;
    struct plugin plugin;
    struct report known; /* the job's row, its variables, its notes, and its changes so far */
    struct writer writer;
    struct task *measuring; /* reads what mpit-probe measured, which is in the home */
    bool flush_due;         /* as soon as the writer is free */
    double seen_running;    /* when the job last was */
    bool is_closed;
    struct report last;    /* from then on: the ranks' rows as they were at the end */
    bool compared;         /* every host's starting values are in `known` */
    size_t variables_read; /* context_count_read(), for `last` */
    int64_t writes_logged;
    struct symbols symbols;
    struct site_names site_names;
    struct trouble trouble;
    struct change_times change_times;
    struct series series; /* the samples in `known` */
};

/* Reads the ranks' catalogs, and the changes that an earlier worker logged. */
void record_open(struct record *record, struct tree *tree);
/* Keeps the ranks' new readings of world's and unbound performance variables. True if that
 * meant thinning the samples so far; they should then come half as often. */
bool record_sample(struct record *record);
/* Keeps the totals of the calls, for the next writing of the log. */
void record_sample_calls(struct record *record);
/* Adds the job's row and these parts, as they are now. The report must not outlive the record. */
void record_report(struct record *record, struct report *report, unsigned parts, bool watched);
/* Call often, after host_tick(), with a clock_wall() from before that. */
void record_update(struct record *record, double before_tick);

/* The log is written in the background, and what fails is tried again with the next write. */

/* Starts bringing the whole log up to date. */
void record_flush(struct record *record);
/* The same for news of a hang or a death, which needs no new sample. */
void record_amend(struct record *record);
/* The same for the job's row alone, which needs no answer from any host. */
void record_amend_job(struct record *record);
/* Waits, still looking at the ranks, until the log is up to date. It gives up on a write that has
 * taken `timeout` nanoseconds, so a stalled file system is waited for only once. */
int record_await_log(struct record *record, int64_t timeout, struct mpit_error *err);
/* Waits likewise until the variables' effects are known. */
int record_await_effects(struct record *record, struct mpit_error *err);
/* Logs a report of one change, and waits likewise. With `keep`, which is for its outcome, it also
 * becomes or replaces the last known change. */
int record_change(struct record *record, const struct report *change, bool keep,
                  struct mpit_error *err);
/* Takes the ranks' last rows, after which the other hosts are not needed, and starts the last
 * write. */
void record_close(struct record *record);
/* From then on: logs any variable that a rank of this host has read for the first time. */
void record_take_late_reads(struct record *record);
bool record_is_writing(const struct record *record);
void record_free(struct record *record);

#endif
