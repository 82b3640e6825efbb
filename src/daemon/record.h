/* What the worker knows about the job beyond the counters, and the log that mirrors it. */
#ifndef MPIT_DAEMON_RECORD_H
#define MPIT_DAEMON_RECORD_H

#include "core/plugin.h"
#include "daemon/cluster.h"
#include "daemon/series.h"
#include "store/store.h"

struct record {
    struct host *host;
    struct tree *tree;
    struct plugin plugin;
    struct report known; /* the job's row, its variables, its notes, and its changes so far */
    struct store *store;
    unsigned unwritten; /* parts of `known` that the log still lacks */
    bool compared;      /* every host's starting values are in `known` */
    int64_t writes_logged;
    struct series series;        /* the samples in `known` */
    struct mpit_error log_error; /* why, if the last write failed */
};

/* Reads the ranks' catalogs, and the changes that an earlier worker logged. */
void record_open(struct record *record, struct tree *tree);
/* Keeps the ranks' new readings of world's and unbound performance variables. True if that
 * meant thinning the samples so far; they should then come half as often. */
bool record_sample(struct record *record);
/* Adds the job's row and these parts, as they are now. The report must not outlive the record. */
void record_report(struct record *record, struct report *report, unsigned parts, bool watched);
/* Brings the whole log up to date. What fails is tried again at the next call. */
int record_flush(struct record *record);
/* Logs a report of one change. With `keep`, which is for its outcome, it also becomes or replaces
 * the last known change. */
int record_change(struct record *record, const struct report *change, bool keep);
void record_close(struct record *record);

#endif
