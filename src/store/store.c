/* Writing a log. */
#include "store/store.h"

#include <inttypes.h>
#include <limits.h>
#include <stdlib.h>

#include "store/schema.h"
#include "store/sql.h"
#include "util/base.h"
#include "util/text.h"

struct store {
    sqlite3 *db;
    char path[PATH_MAX];
    struct followed *followed;
};

static int failure(struct store *store, struct mpit_error *err)
{
    sql_explain(store->db, store->path, err);
    if (store->db && !sqlite3_get_autocommit(store->db))
        sql_run(store->db, "ROLLBACK");
    return -1;
}

void store_close(struct store *store)
{
    if (store)
        sqlite3_close(store->db);
    free(store);
}

static bool create_schema(struct store *store)
{
    struct buffer sql = {0};
    buffer_printf(&sql, "BEGIN;");
    schema_sql(&sql);
    buffer_printf(&sql, "PRAGMA application_id = %d; PRAGMA user_version = %d;",
                  SCHEMA_APPLICATION_ID, SCHEMA_VERSION);
    bool made = !sql.failed && sql_run(store->db, sql.data);
    buffer_free(&sql);
    return made;
}

/* A rollback journal, never WAL: homes are on NFS or Lustre. Pages that spilled before a commit
 * would lock readers out, and in a new log would come before its header. */
struct store *store_open(const char *path, struct mpit_error *err)
{
    struct store *store = calloc(1, sizeof *store);
    if (!store) {
        error_set(err, "%s: out of memory", path);
        return NULL;
    }
    text_shorten(store->path, sizeof store->path, path);
    if (!sql_open(&store->db, path, SQLITE_OPEN_READWRITE) ||
        !sql_run(store->db, "PRAGMA page_size = 2048; PRAGMA synchronous = NORMAL;"
                            "PRAGMA cache_size = -256; PRAGMA cache_spill = OFF")) {
        failure(store, err);
        store_close(store);
        return NULL;
    }
    return store;
}

void store_follow(struct store *store, struct followed *followed)
{
    store->followed = followed;
}

/* The schema is made in the first transaction, so that no reader finds tables with no job. */
static bool begin(struct store *store)
{
    int version = 0;
    return sql_number(store->db, "PRAGMA user_version", &version) &&
           (version ? sql_run(store->db, "BEGIN IMMEDIATE") : create_schema(store));
}

static void bind_field(sqlite3_stmt *insert, int column, const void *row, const struct field *field)
{
    if (!field_is_known(row, field))
        sqlite3_bind_null(insert, column);
    else if (field_is_text(field))
        sqlite3_bind_text(insert, column, field_text(row, field), -1, SQLITE_STATIC);
    else if (field->type == FIELD_REAL)
        sqlite3_bind_double(insert, column, FIELD_IN(row, field, double));
    else if (field->type == FIELD_BOOL)
        sqlite3_bind_int(insert, column, FIELD_IN(row, field, bool));
    else
        sqlite3_bind_int64(insert, column, FIELD_IN(row, field, int64_t));
}

static bool insert_rows(struct store *store, const struct report *report, enum table_id table,
                        size_t first)
{
    const struct field *fields = table_types[table].fields;
    struct buffer sql = {0};
    buffer_printf(&sql, "INSERT INTO %s", table_types[table].name);
    for (const struct field *field = fields; field->name; field++)
        buffer_printf(&sql, "%s\"%s\"", field == fields ? " (" : ", ", field->name);
    for (const struct field *field = fields; field->name; field++)
        buffer_printf(&sql, "%s", field == fields ? ") VALUES (?" : ", ?");
    buffer_printf(&sql, ")");

    sqlite3_stmt *insert = sql_prepare(store->db, &sql);
    bool good = insert != NULL;
    for (size_t i = first; good && i < report_table(report, table)->count; i++) {
        for (int column = 0; fields[column].name; column++)
            bind_field(insert, column + 1, report_row(report, table, i), &fields[column]);
        good = sqlite3_step(insert) == SQLITE_DONE && sqlite3_reset(insert) == SQLITE_OK;
    }
    sqlite3_finalize(insert);
    return good;
}

/* Deletes the rows that meet a condition, such as "id =" and 3, or with none all rows. */
static bool delete_rows(struct store *store, enum table_id table, const char *condition,
                        int64_t value)
{
    struct buffer sql = {0};
    buffer_printf(&sql, "DELETE FROM %s", table_types[table].name);
    if (condition)
        buffer_printf(&sql, " WHERE %s %" PRId64, condition, value);
    bool good = !sql.failed && sql_run(store->db, sql.data);
    buffer_free(&sql);
    return good;
}

static bool replace_rows(struct store *store, const struct report *report, enum table_id table,
                         const char *condition, int64_t value)
{
    return delete_rows(store, table, condition, value) && insert_rows(store, report, table, 0);
}

/* Only the end of a followed table is ever deleted, so a row's rowid is its place. */
static bool commit(struct store *store)
{
    struct followed *followed = store->followed;
    unsigned parts = followed ? followed->parts : 0;
    for (enum table_id table = 0; table < TABLE_COUNT; table++) {
        if (table_types[table].part & parts &&
            !(delete_rows(store, table, "rowid >",
                          (int64_t)(followed->left_out[table] + followed->logged[table])) &&
              insert_rows(store, followed->report, table, followed->logged[table])))
            return false;
    }
    if (!sql_run(store->db, "COMMIT"))
        return false;
    for (enum table_id table = 0; followed && table < TABLE_COUNT; table++)
        followed->logged[table] = report_table(followed->report, table)->count;
    return true;
}

int store_replace(struct store *store, const struct report *report, unsigned parts,
                  struct mpit_error *err)
{
    bool good = begin(store);
    for (enum table_id table = 0; good && table < TABLE_COUNT; table++)
        good = !table_in_parts(table, parts) || replace_rows(store, report, table, NULL, 0);
    return good && commit(store) ? 0 : failure(store, err);
}

int store_put_change(struct store *store, const struct report *change, struct mpit_error *err)
{
    int64_t id = change->changes.rows[0].id;
    bool good = begin(store) && replace_rows(store, change, TABLE_changes, "id =", id) &&
                replace_rows(store, change, TABLE_settings, "change =", id) &&
                replace_rows(store, change, TABLE_landings, "change =", id);
    return good && commit(store) ? 0 : failure(store, err);
}

/* There is no room for a journal, but the job's row is one page, rewritten in place. */
void store_put_end(struct store *store, const struct job *job)
{
    sqlite3_stmt *update = NULL;
    if (sql_run(store->db, "PRAGMA journal_mode = MEMORY") &&
        sqlite3_prepare_v2(store->db, "UPDATE jobs SET state = ?, ended = ?", -1, &update, NULL) ==
            SQLITE_OK) {
        sqlite3_bind_text(update, 1, job_state_word(job->state), -1, SQLITE_STATIC);
        sqlite3_bind_double(update, 2, job->ended);
        sqlite3_step(update);
    }
    sqlite3_finalize(update);
    sql_run(store->db, "INSERT INTO notes SELECT 'log', 'the last figures could not be written, so "
                       "these are from before the end of the job' "
                       "WHERE NOT EXISTS (SELECT 1 FROM notes WHERE kind = 'log')");
    sql_run(store->db, "PRAGMA journal_mode = DELETE");
}
