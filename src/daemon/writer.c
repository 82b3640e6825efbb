#include "daemon/writer.h"

#include <errno.h>

#include "store/logs.h"
#include "util/base.h"

/* It shares nothing with the worker. */
struct transaction {
    struct log_entry log;
    struct store *store;
    bool is_change;
    unsigned parts;
    struct report rows, new_samples;
    struct followed series;
    struct mpit_error error;
};

static int write_rows(struct transaction *it, const char *path)
{
    if (it->rows.failed || it->new_samples.failed)
        return FAIL(&it->error, "out of memory");
    if (!it->store &&
        (logs_create(path, &it->error) < 0 || !(it->store = store_open(path, &it->error))))
        return -1;
    it->series.report = &it->new_samples;
    store_follow(it->store, &it->series);
    int status = it->is_change ? store_put_change(it->store, &it->rows, &it->error)
                               : store_replace(it->store, &it->rows, it->parts, &it->error);
    store_follow(it->store, NULL);
    return status;
}

static void run_transaction(void *data)
{
    struct transaction *it = data;
    char path[PATH_MAX];
    if (logs_path(path, &it->log, &it->error) < 0 || write_rows(it, path) == 0)
        return;
    const struct job *job = it->rows.jobs.rows;
    if (logs_is_empty(path)) {
        store_close(it->store);
        it->store = NULL;
        logs_remove(path, NULL);
    } else if (it->store && job && job->state != JOB_RUNNING) {
        store_put_end(it->store, job);
    }
}

static void take_result(struct writer *writer, struct transaction *it)
{
    writer->store = it->store;
    writer->error = it->error;
    if (*it->error.text) {
        writer->unwritten |= it->parts;
        for (enum table_id table = 0; table < TABLE_COUNT; table++)
            writer->series->logged[table] =
                LESSER(writer->series->logged[table], it->series.left_out[table]);
    }
    report_free(&it->rows);
    report_free(&it->new_samples);
}

static void start(struct writer *writer, struct transaction *it)
{
    struct followed *series = writer->series;
    it->log = writer->log;
    it->store = writer->store;
    it->series.parts = series->parts;
    for (enum table_id table = 0; table < TABLE_COUNT; table++) {
        size_t *logged = &series->logged[table];
        it->series.left_out[table] = *logged;
        while (table_types[table].part & series->parts &&
               *logged < report_table(series->report, table)->count)
            report_add_copy(&it->new_samples, table,
                            report_row(series->report, table, (*logged)++));
    }
    writer->task = task_start(run_transaction, it, sizeof *it);
    if (writer->task)
        return;
    error_set(&it->error, "mpitd cannot start a thread: %s", strerror(errno));
    take_result(writer, it);
}

void writer_replace(struct writer *writer, const struct report *report, unsigned parts)
{
    struct transaction it = {.parts = parts, .rows = report_copy(report, parts)};
    writer->unwritten &= ~parts;
    start(writer, &it);
}

void writer_put_change(struct writer *writer, const struct report *change)
{
    struct transaction it = {.is_change = true, .parts = PART_CHANGES};
    report_merge(&it.rows, change, PART_CHANGES);
    start(writer, &it);
}

bool writer_wait(struct writer *writer, int64_t deadline)
{
    struct transaction it;
    if (task_finish(&writer->task, &it, deadline))
        take_result(writer, &it);
    return !writer->task;
}
