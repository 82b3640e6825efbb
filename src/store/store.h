/* One job's log: an SQLite file that holds a report. */
#ifndef MPIT_STORE_STORE_H
#define MPIT_STORE_STORE_H

#include "core/report.h"

struct store;

/* For the job's daemon, the only writer. The file must exist; an empty one gets the schema. */
struct store *store_open(const char *path, struct mpit_error *err);
/* Accepts NULL. */
void store_close(struct store *store);

/* Each is one transaction. The first replaces the job's row and all tables of these parts. */
int store_replace(struct store *store, const struct report *report, unsigned parts,
                  struct mpit_error *err);
/* Adds or replaces the one change in this report, with its settings and landings. */
int store_put_change(struct store *store, const struct report *change, struct mpit_error *err);

/* Adds the log's rows to the report, all from one moment. It works while the job runs, and
 * changes nothing. On success the report has a job row. */
int store_read(const char *path, struct report *report, unsigned parts, struct mpit_error *err);

#endif
