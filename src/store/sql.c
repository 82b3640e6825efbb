#include "store/sql.h"

#include <pthread.h>

#include "util/base.h"

/* SQLite counts its memory under one lock, and claims room for many pages at each opening. Both
 * slow down a search of thousands of logs. */
static void configure(void)
{
    sqlite3_config(SQLITE_CONFIG_MEMSTATUS, 0);
    sqlite3_config(SQLITE_CONFIG_PAGECACHE, NULL, 0, 0);
}

bool sql_open(sqlite3 **db, const char *path, int mode)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, configure);
    struct buffer name = {0}; /* SQLite would take "file:x" or ":memory:" for something else */
    buffer_printf(&name, "%s%s", *path == '/' ? "" : "./", path);
    bool good = !name.failed &&
                sqlite3_open_v2(name.data, db, mode | SQLITE_OPEN_NOMUTEX, NULL) == SQLITE_OK;
    buffer_free(&name);
    return good && sqlite3_busy_timeout(*db, 1000) == SQLITE_OK;
}

bool sql_run(sqlite3 *db, const char *sql)
{
    return sqlite3_exec(db, sql, NULL, NULL, NULL) == SQLITE_OK;
}

bool sql_number(sqlite3 *db, const char *sql, int *number)
{
    sqlite3_stmt *statement = NULL;
    if (sqlite3_prepare_v2(db, sql, -1, &statement, NULL) == SQLITE_OK &&
        sqlite3_step(statement) == SQLITE_ROW)
        *number = sqlite3_column_int(statement, 0);
    return statement && sqlite3_finalize(statement) == SQLITE_OK;
}

sqlite3_stmt *sql_prepare(sqlite3 *db, struct buffer *sql)
{
    sqlite3_stmt *statement = NULL;
    if (!sql->failed)
        sqlite3_prepare_v2(db, sql->data, -1, &statement, NULL);
    buffer_free(sql);
    return statement;
}

void sql_explain(sqlite3 *db, const char *path, struct mpit_error *err)
{
    int code = sqlite3_errcode(db), system = sqlite3_system_errno(db);
    if (code == SQLITE_CORRUPT || code == SQLITE_NOTADB)
        error_set(err, "%s is damaged, or is not an mpit log", path);
    else if (code == SQLITE_ERROR || code == SQLITE_TOOBIG)
        error_set(err, "%s is damaged: %s", path, sqlite3_errmsg(db));
    else if ((code == SQLITE_CANTOPEN || code == SQLITE_IOERR) && system)
        error_set(err, "%s: %s", path, strerror(system));
    else
        error_set(err, "%s: %s", path, sqlite3_errmsg(db));
}
