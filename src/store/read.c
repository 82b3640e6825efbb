/* Reading a log, which may come from anywhere and hold anything. */
#include <errno.h>
#include <fcntl.h>
#include <math.h>
#include <sys/stat.h>
#include <unistd.h>

#include "store/schema.h"
#include "store/spare.h"
#include "store/sql.h"
#include "store/store.h"
#include "util/base.h"

enum { LONGEST_VALUE = 8 << 20, MOST_CPU_SECONDS = 10, MOST_TRIES = 3 };
/* Those whose tables a log may lack. */
#define LATER_PARTS (PART_ALL & ~(2U * PART_SET_VARIABLES - 1))

enum reading_result { READ_FAILED = -1, READ_DONE, READ_HALF_WRITTEN };

struct reader {
    const char *path;
    unsigned parts;
    sqlite3 *db;
    int64_t text_left; /* computed columns can yield far more text than the file has */
    time_t began;
};

static int32_t big_endian(const unsigned char *bytes)
{
    return (int32_t)((uint32_t)bytes[0] << 24 | (uint32_t)bytes[1] << 16 | (uint32_t)bytes[2] << 8 |
                     bytes[3]);
}

/* SQLite never sees a file that is not ours to read, so it leaves nothing beside one. */
static int check_header(struct reader *reader, struct mpit_error *err)
{
    enum { VERSION_AT = 60, APPLICATION_AT = 68 };
    unsigned char header[100] = {0};
    struct stat file = {0};
    const char *path = reader->path;
    int fd = open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    bool readable = fd >= 0 && fstat(fd, &file) == 0 &&
                    (!S_ISREG(file.st_mode) || read(fd, header, sizeof header) >= 0);
    int cause = errno;
    if (fd >= 0)
        close(fd);
    if (!readable)
        return FAIL(err, "%s: %s", path, strerror(cause));
    if (!S_ISREG(file.st_mode))
        return FAIL(err, "%s is not a regular file, so it is not an mpit log", path);
    if (!file.st_size)
        return FAIL(err, "%s is empty, so it is not an mpit log", path);
    int32_t version = big_endian(header + VERSION_AT);
    if (big_endian(header + APPLICATION_AT) != SCHEMA_APPLICATION_ID || version < 1)
        return FAIL(err, "%s is damaged, or is not an mpit log", path);
    if (version > SCHEMA_VERSION)
        return FAIL(err, "%s has format version %d, and this mpit reads up to %d; use a newer mpit",
                    path, version, SCHEMA_VERSION);
    reader->text_left = 2 * file.st_size + LONGEST_VALUE;
    return 0;
}

/* Text where a number belongs is unknown, not 0. */
static void read_field(struct reader *reader, struct report *report, void *row,
                       const struct field *field, sqlite3_value *value)
{
    int type = sqlite3_value_type(value);
    if (!field->name || type == SQLITE_NULL)
        return;
    if (field_is_text(field)) {
        field_set_text(report, row, field, (const char *)sqlite3_value_text(value));
        reader->text_left -= sqlite3_value_bytes(value);
    } else if (field->type == FIELD_REAL && (type == SQLITE_FLOAT || type == SQLITE_INTEGER)) {
        double real = sqlite3_value_double(value);
        FIELD_IN(row, field, double) = isfinite(real) ? real : NAN;
    } else if (field->type == FIELD_BOOL) {
        FIELD_IN(row, field, bool) = sqlite3_value_int64(value) != 0;
    } else if (field->type == FIELD_INTEGER && type == SQLITE_INTEGER) {
        FIELD_IN(row, field, int64_t) = sqlite3_value_int64(value);
    }
}

static bool is_absent(struct reader *reader, enum table_id table)
{
    struct buffer sql = {0};
    buffer_printf(&sql, "SELECT 1 FROM sqlite_master WHERE name = '%s'", table_types[table].name);
    sqlite3_stmt *select = sql_prepare(reader->db, &sql);
    bool absent = select && sqlite3_step(select) == SQLITE_DONE;
    sqlite3_finalize(select);
    return absent;
}

/* Columns are matched by name, so a field that an older log lacks is simply unknown. */
static bool read_rows(struct reader *reader, struct report *report, enum table_id table)
{
    struct buffer sql = {0};
    buffer_printf(&sql, "SELECT * FROM %s ORDER BY rowid", table_types[table].name);
    sqlite3_stmt *select = sql_prepare(reader->db, &sql);
    if (!select)
        return LATER_PARTS & table_types[table].part && is_absent(reader, table);
    const struct field *fields[64];
    int columns = LESSER(sqlite3_column_count(select), (int)COUNT_OF(fields));
    for (int column = 0; column < columns; column++) {
        const char *name = sqlite3_column_name(select, column);
        fields[column] = table_types[table].fields;
        while (fields[column]->name && !same(fields[column]->name, name))
            fields[column]++;
    }
    while (reader->text_left >= 0 && !report->failed && sqlite3_step(select) == SQLITE_ROW) {
        void *row = report_add(report, table);
        for (int column = 0; column < columns; column++)
            read_field(reader, report, row, fields[column], sqlite3_column_value(select, column));
    }
    return sqlite3_finalize(select) == SQLITE_OK;
}

static int has_taken_too_long(void *context)
{
    struct reader *reader = context;
    struct timespec used;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &used);
    if (reader->began < 0)
        reader->began = used.tv_sec;
    return used.tv_sec - reader->began > MOST_CPU_SECONDS;
}

/* A log has plain tables only, so nothing in it gets to run. */
static bool open_warily(struct reader *reader, const char *file, int mode)
{
    if (!sql_open(&reader->db, file, mode))
        return false;
    sqlite3_db_config(reader->db, SQLITE_DBCONFIG_ENABLE_VIEW, 0, NULL);
    sqlite3_db_config(reader->db, SQLITE_DBCONFIG_TRUSTED_SCHEMA, 0, NULL);
    sqlite3_drop_modules(reader->db, NULL);
    sqlite3_limit(reader->db, SQLITE_LIMIT_LENGTH, LONGEST_VALUE);
    sqlite3_progress_handler(reader->db, 2000, has_taken_too_long, reader);
    return sql_run(reader->db, "BEGIN");
}

static enum reading_result read_file(struct reader *reader, const char *file, int mode,
                                     struct report *report, struct mpit_error *err)
{
    size_t jobs_before = report->jobs.count;
    bool good = open_warily(reader, file, mode);
    for (enum table_id table = 0; good && table < TABLE_COUNT; table++)
        good = !table_in_parts(table, reader->parts) || read_rows(reader, report, table);

    enum reading_result result = READ_FAILED;
    int code = good ? SQLITE_OK : sqlite3_extended_errcode(reader->db);
    if (code == SQLITE_READONLY_ROLLBACK)
        result = READ_HALF_WRITTEN;
    else if (code == SQLITE_INTERRUPT || reader->text_left < 0)
        error_set(err, "%s is damaged: it yields far more than it holds", reader->path);
    else if (!good)
        sql_explain(reader->db, reader->path, err);
    else if (report->failed)
        error_set(err, "%s does not fit in memory", reader->path);
    else if (report->jobs.count != jobs_before + 1)
        error_set(err, "%s is damaged: it does not describe one job", reader->path);
    else
        result = READ_DONE;
    sqlite3_close(reader->db);
    reader->db = NULL;
    return result;
}

/* A transaction that a killed daemon left half done is rolled back in a copy. */
int store_read(const char *path, struct report *report, unsigned parts, struct mpit_error *err)
{
    struct reader reader = {.path = path, .parts = parts & PART_ALL, .began = -1};
    if (check_header(&reader, err) < 0)
        return -1;
    enum reading_result result = READ_HALF_WRITTEN;
    for (int tries = 0; result == READ_HALF_WRITTEN && tries < MOST_TRIES; tries++) {
        struct spare spare;
        result = read_file(&reader, path, SQLITE_OPEN_READONLY, report, err);
        if (result == READ_HALF_WRITTEN && spare_make(&spare, path, err) == 0) {
            result = read_file(&reader, spare.log, SQLITE_OPEN_READWRITE, report, err);
            spare_remove(&spare);
        }
    }
    return result == READ_DONE ? 0 : -1;
}
