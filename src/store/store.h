/* One job's log: an SQLite file that holds a report. */
#ifndef MPIT_STORE_STORE_H
#define MPIT_STORE_STORE_H

#include "model/report.h"

struct store;

/* For the job's daemon, the only writer. The file must exist; an empty one gets the schema. */
struct store *store_open(const char *path, struct mpit_error *err);
/* Accepts NULL. */
void store_close(struct store *store);

/* Tables that mostly grow at their end, and so are not written whole each time. */
struct followed {
    const struct report *report;
    unsigned parts;
    size_t logged[TABLE_COUNT];   /* rows that the log has too; whoever alters one lowers this */
    size_t left_out[TABLE_COUNT]; /* rows that the log has before the first in `report` */
};

/* From now on, every transaction also brings these tables up to date. */
void store_follow(struct store *store, struct followed *followed);

/* Each is one transaction. The first replaces the job's row and all tables of these parts. */
int store_replace(struct store *store, const struct report *report, unsigned parts,
                  struct mpit_error *err);
/* Adds or replaces the one change in this report, with its settings and landings. */
int store_put_change(struct store *store, const struct report *change, struct mpit_error *err);
/* For a full disk: logs only the job's state and end, which takes no new room. */
void store_put_end(struct store *store, const struct job *job);

/* Adds the log's rows to the report, all from one moment. It works while the job runs, never
 * writes to the log or its journal, and takes any file. On success the report has a job row, in
 * which, as in every other row, any field may be unknown. Threads may call it at once. */
int store_read(const char *path, struct report *report, unsigned parts, struct mpit_error *err);

#endif
