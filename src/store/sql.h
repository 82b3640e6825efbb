/* What the log's writer and its readers share of SQLite. */
#ifndef MPIT_STORE_SQL_H
#define MPIT_STORE_SQL_H

#include <sqlite3.h>

#include "util/buffer.h"

/* The caller closes *db even if this fails. */
bool sql_open(sqlite3 **db, const char *path, int mode);
bool sql_run(sqlite3 *db, const char *sql);
bool sql_number(sqlite3 *db, const char *sql, int *number);
/* Takes the buffer, and gives NULL on failure. */
sqlite3_stmt *sql_prepare(sqlite3 *db, struct buffer *sql);
/* Puts the last failure into words. */
void sql_explain(sqlite3 *db, const char *path, struct mpit_error *err);

#endif
