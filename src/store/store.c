#include "store/store.h"

#include <inttypes.h>
#include <limits.h>
#include <sqlite3.h>
#include <stdlib.h>

#include "core/base.h"
#include "core/buffer.h"
#include "core/text.h"
#include "store/schema.h"

struct store {
    sqlite3 *db;
    char path[PATH_MAX];
};

static int failure(struct store *store, struct mpit_error *err)
{
    int code = sqlite3_errcode(store->db), system = sqlite3_system_errno(store->db);
    if (code == SQLITE_CORRUPT || code == SQLITE_NOTADB)
        error_set(err, "%s is damaged, or is not an mpit log", store->path);
    else if ((code == SQLITE_CANTOPEN || code == SQLITE_IOERR) && system)
        error_set(err, "%s: %s", store->path, strerror(system));
    else
        error_set(err, "%s: %s", store->path, sqlite3_errmsg(store->db));
    if (store->db && !sqlite3_get_autocommit(store->db))
        sqlite3_exec(store->db, "ROLLBACK", NULL, NULL, NULL);
    return -1;
}

static bool run(struct store *store, const char *sql)
{
    return sqlite3_exec(store->db, sql, NULL, NULL, NULL) == SQLITE_OK;
}

/* Takes the buffer, and gives NULL on failure. */
static sqlite3_stmt *prepare(struct store *store, struct buffer *sql)
{
    sqlite3_stmt *statement = NULL;
    if (!sql->failed)
        sqlite3_prepare_v2(store->db, sql->data, -1, &statement, NULL);
    buffer_free(sql);
    return statement;
}

static bool ask_number(struct store *store, const char *sql, int *number)
{
    sqlite3_stmt *statement = NULL;
    if (sqlite3_prepare_v2(store->db, sql, -1, &statement, NULL) == SQLITE_OK &&
        sqlite3_step(statement) == SQLITE_ROW)
        *number = sqlite3_column_int(statement, 0);
    return statement && sqlite3_finalize(statement) == SQLITE_OK;
}

void store_close(struct store *store)
{
    if (store)
        sqlite3_close(store->db);
    free(store);
}

/* Readers too ask for writing, which SQLite grants only if the file allows it: that is what lets
 * them roll back a transaction that a killed daemon left half done. */
static struct store *attach(const char *path, struct mpit_error *err)
{
    struct store *store = calloc(1, sizeof *store);
    if (!store) {
        error_set(err, "%s: out of memory", path);
        return NULL;
    }
    text_copy(store->path, sizeof store->path, path);
    if (sqlite3_open_v2(path, &store->db, SQLITE_OPEN_READWRITE, NULL) != SQLITE_OK) {
        failure(store, err);
        store_close(store);
        return NULL;
    }
    sqlite3_busy_timeout(store->db, 1000);
    return store;
}

static bool create_schema(struct store *store)
{
    struct buffer sql = {0};
    buffer_printf(&sql, "BEGIN; %s PRAGMA application_id = %d; PRAGMA user_version = %d;",
                  schema_sql, SCHEMA_APPLICATION_ID, SCHEMA_VERSION);
    bool made = !sql.failed && run(store, sql.data);
    buffer_free(&sql);
    return made;
}

/* A rollback journal, never WAL: homes are on NFS or Lustre. */
struct store *store_open(const char *path, struct mpit_error *err)
{
    struct store *store = attach(path, err);
    if (store && !run(store, "PRAGMA page_size = 2048; PRAGMA synchronous = NORMAL;"
                             "PRAGMA cache_size = -256")) {
        failure(store, err);
        store_close(store);
        return NULL;
    }
    return store;
}

/* The schema is made in the first transaction, so that no reader finds tables with no job. */
static bool begin(struct store *store)
{
    int version = 0;
    return ask_number(store, "PRAGMA user_version", &version) &&
           (version ? run(store, "BEGIN IMMEDIATE") : create_schema(store));
}

static void bind_field(sqlite3_stmt *insert, int column, const void *row, const struct field *field)
{
    if (!field_is_known(row, field))
        sqlite3_bind_null(insert, column);
    else if (field->type == FIELD_TEXT)
        sqlite3_bind_text(insert, column, FIELD_IN(row, field, const char *), -1, SQLITE_STATIC);
    else if (field->type == FIELD_REAL)
        sqlite3_bind_double(insert, column, FIELD_IN(row, field, double));
    else if (field->type == FIELD_BOOL)
        sqlite3_bind_int(insert, column, FIELD_IN(row, field, bool));
    else
        sqlite3_bind_int64(insert, column, FIELD_IN(row, field, int64_t));
}

static bool insert_rows(struct store *store, const struct report *report, enum table_id table)
{
    const struct field *fields = table_types[table].fields;
    struct buffer sql = {0};
    buffer_printf(&sql, "INSERT INTO %s", table_types[table].name);
    for (const struct field *field = fields; field->name; field++)
        buffer_printf(&sql, "%s%s", field == fields ? " (" : ", ", field->name);
    for (const struct field *field = fields; field->name; field++)
        buffer_printf(&sql, "%s", field == fields ? ") VALUES (?" : ", ?");
    buffer_printf(&sql, ")");

    sqlite3_stmt *insert = prepare(store, &sql);
    bool good = insert != NULL;
    for (size_t i = 0; good && i < report_table(report, table)->count; i++) {
        for (int column = 0; fields[column].name; column++)
            bind_field(insert, column + 1, report_row(report, table, i), &fields[column]);
        good = sqlite3_step(insert) == SQLITE_DONE && sqlite3_reset(insert) == SQLITE_OK;
    }
    sqlite3_finalize(insert);
    return good;
}

/* Deletes the rows whose `key` is `value`, or with no key all rows, and inserts the report's. */
static bool replace_rows(struct store *store, const struct report *report, enum table_id table,
                         const char *key, int64_t value)
{
    struct buffer sql = {0};
    buffer_printf(&sql, "DELETE FROM %s", table_types[table].name);
    if (key)
        buffer_printf(&sql, " WHERE %s = %" PRId64, key, value);
    bool good = !sql.failed && run(store, sql.data) && insert_rows(store, report, table);
    buffer_free(&sql);
    return good;
}

int store_replace(struct store *store, const struct report *report, unsigned parts,
                  struct mpit_error *err)
{
    bool good = begin(store);
    for (enum table_id table = 0; good && table < TABLE_COUNT; table++)
        good = !table_in_parts(table, parts) || replace_rows(store, report, table, NULL, 0);
    return good && run(store, "COMMIT") ? 0 : failure(store, err);
}

int store_put_change(struct store *store, const struct report *change, struct mpit_error *err)
{
    int64_t id = change->changes.rows[0].id;
    bool good = begin(store) && replace_rows(store, change, TABLE_changes, "id", id) &&
                replace_rows(store, change, TABLE_settings, "change", id) &&
                replace_rows(store, change, TABLE_landings, "change", id);
    return good && run(store, "COMMIT") ? 0 : failure(store, err);
}

static void read_field(struct report *report, void *row, const struct field *field,
                       sqlite3_stmt *select, int column)
{
    if (!field->name || sqlite3_column_type(select, column) == SQLITE_NULL)
        return;
    if (field->type == FIELD_TEXT)
        FIELD_IN(row, field, const char *) =
            report_text(report, (const char *)sqlite3_column_text(select, column));
    else if (field->type == FIELD_REAL)
        FIELD_IN(row, field, double) = sqlite3_column_double(select, column);
    else if (field->type == FIELD_BOOL)
        FIELD_IN(row, field, bool) = sqlite3_column_int(select, column) != 0;
    else
        FIELD_IN(row, field, int64_t) = sqlite3_column_int64(select, column);
}

/* Columns are matched by name, so a field that an older log lacks is simply unknown. */
static bool read_rows(struct store *store, struct report *report, enum table_id table)
{
    struct buffer sql = {0};
    buffer_printf(&sql, "SELECT * FROM %s ORDER BY rowid", table_types[table].name);
    sqlite3_stmt *select = prepare(store, &sql);
    if (!select)
        return false;
    const struct field *fields[64];
    int columns = LESSER(sqlite3_column_count(select), (int)COUNT_OF(fields));
    for (int column = 0; column < columns; column++) {
        fields[column] = table_types[table].fields;
        while (fields[column]->name &&
               !same(fields[column]->name, sqlite3_column_name(select, column)))
            fields[column]++;
    }
    while (sqlite3_step(select) == SQLITE_ROW) {
        void *row = report_add(report, table);
        for (int column = 0; column < columns; column++)
            read_field(report, row, fields[column], select, column);
    }
    return sqlite3_finalize(select) == SQLITE_OK;
}

static int read_tables(struct store *store, struct report *report, unsigned parts,
                       struct mpit_error *err)
{
    int application = 0, version = 0;
    if (!run(store, "PRAGMA query_only = ON; PRAGMA trusted_schema = OFF; BEGIN") ||
        !ask_number(store, "PRAGMA application_id", &application) ||
        !ask_number(store, "PRAGMA user_version", &version))
        return failure(store, err);
    if (application != SCHEMA_APPLICATION_ID)
        return FAIL(err, "%s is empty, or is not an mpit log", store->path);
    if (version > SCHEMA_VERSION)
        return FAIL(err, "%s has format version %d, and this mpit reads up to %d; use a newer mpit",
                    store->path, version, SCHEMA_VERSION);
    size_t jobs_before = report->jobs.count;
    for (enum table_id table = 0; table < TABLE_COUNT; table++) {
        if (table_in_parts(table, parts) && !read_rows(store, report, table))
            return failure(store, err);
    }
    if (report->failed || report->jobs.count != jobs_before + 1)
        return FAIL(err, "%s %s", store->path,
                    report->failed ? "does not fit in memory"
                                   : "is damaged: it does not describe one job");
    return 0;
}

int store_read(const char *path, struct report *report, unsigned parts, struct mpit_error *err)
{
    struct store *store = attach(path, err);
    int status = store ? read_tables(store, report, parts & PART_ALL, err) : -1;
    store_close(store);
    return status;
}
