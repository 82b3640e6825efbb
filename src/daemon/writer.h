/* Writes the log, one transaction at a time, in a thread, so that the worker never waits for the
 * file system for longer than it chooses to. */
#ifndef MPIT_DAEMON_WRITER_H
#define MPIT_DAEMON_WRITER_H

#include "store/logs.h"
#include "store/store.h"
#include "util/task.h"

/* Start it zeroed, but for the first two fields. */
struct writer {
    struct log_entry log;
    struct followed *series; /* whose new rows go into every transaction */
    struct store *store;
    struct task *task;       /* the transaction under way */
    unsigned unwritten;      /* parts that the log lacks, and that no transaction is bringing */
    struct mpit_error error; /* why the last one failed, if it did */
};

/* Each copies the rows and starts a transaction; none may be under way. The first replaces the
 * job's row and these parts, and the second adds or replaces one change. */
void writer_replace(struct writer *writer, const struct report *report, unsigned parts);
void writer_put_change(struct writer *writer, const struct report *change);
/* Waits until `deadline`, a clock_ns(), at most. True if no transaction is under way any more. */
bool writer_wait(struct writer *writer, int64_t deadline);

#endif
