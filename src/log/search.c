#include "log/search.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <unistd.h>

#include "util/base.h"

/* More threads than a small host has cores, as logs on NFS are mostly waited for. */
enum { THREADS = 4, LOGS_PER_THREAD = 32, LARGEST_BATCH = 512 };

struct chunk {
    const struct filter *filter;
    const struct job_entry *entries;
    size_t count;
    atomic_size_t next;
    struct search_hit {
        struct report job; /* empty unless it passed */
        struct mpit_error error;
    } findings[LARGEST_BATCH];
};

/* A log's name has its start to the second, which spares opening most. */
static bool is_out_of_date(const struct filter *filter, const struct job_entry *entry)
{
    if (!filter->since && !filter->before)
        return false;
    double started = logs_started(&entry->log);
    return started + 1 < filter->earliest || started > filter->latest;
}

static void *read_logs(void *context)
{
    struct chunk *chunk = context;
    for (size_t i; (i = chunk->next++) < chunk->count;) {
        struct search_hit *finding = &chunk->findings[i];
        *finding->error.text = '\0';
        if (is_out_of_date(chunk->filter, &chunk->entries[i]))
            continue;
        struct job_ref job = job_from_entry(&chunk->entries[i]);
        if (job_read(&job, &finding->job, filter_parts(chunk->filter), &finding->error) < 0 ||
            !filter_passes(chunk->filter, &finding->job))
            report_free(&finding->job);
    }
    return NULL;
}

static void read_batch(struct chunk *chunk)
{
    pthread_t helpers[THREADS - 1];
    size_t started = 0, wanted = LESSER(chunk->count / LOGS_PER_THREAD, COUNT_OF(helpers));
    chunk->next = 0;
    while (started < wanted && pthread_create(&helpers[started], NULL, read_logs, chunk) == 0)
        started++;
    read_logs(chunk);
    while (started)
        pthread_join(helpers[--started], NULL);
}

static void take_batch(struct search *search, struct chunk *chunk, size_t limit)
{
    for (size_t i = 0; i < chunk->count; i++) {
        struct search_hit *finding = &chunk->findings[i];
        bool wanted = !limit || search->list.count < limit;
        search->unseen -= wanted;
        if (wanted && finding->job.jobs.count) {
            report_add_copy(&search->found, TABLE_jobs, finding->job.jobs.rows);
            search->list.rows[search->list.count++] = chunk->entries[i];
        } else if (wanted && *finding->error.text) {
            command_fail("left out: %s", finding->error.text);
            search->unreadable++;
        }
        report_free(&finding->job);
    }
}

int search_logs(struct search *search, const struct filter *filter, size_t limit,
                struct mpit_error *err)
{
    static struct chunk chunk;
    *search = (struct search){0};
    if (job_list(&search->list, err) < 0)
        return -1;
    search->logs = search->unseen = search->list.count;
    search->list.count = 0;
    chunk.filter = filter;
    int64_t began = clock_ns();
    bool on_terminal = isatty(STDERR_FILENO);
    for (size_t size = limit ? limit : LARGEST_BATCH;
         search->unseen && (!limit || search->list.count < limit); size = 2 * chunk.count) {
        bool slow = on_terminal && clock_ns() - began > NS_PER_S / 2;
        if (slow)
            fprintf(stderr, "read %zu of %zu logs", search->logs - search->unseen, search->logs);
        chunk.entries = search->list.rows + search->logs - search->unseen;
        chunk.count = LESSER(size, search->unseen);
        chunk.count = LESSER(chunk.count, LARGEST_BATCH);
        read_batch(&chunk);
        if (slow)
            fputs("\r\033[K", stderr);
        take_batch(search, &chunk, limit);
    }
    return search->found.failed ? FAIL(err, "out of memory") : 0;
}

void search_free(struct search *search)
{
    report_free(&search->found);
    free(search->list.rows);
}
