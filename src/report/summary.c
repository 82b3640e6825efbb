#include "report/summary.h"

#include <math.h>

#include "client/describe.h"
#include "client/job.h"
#include "diagnose/deaths.h"
#include "model/sites.h"
#include "util/base.h"

int summary_read(struct report *job, const char *typed, unsigned parts, struct mpit_error *err)
{
    struct job_ref ref;
    if (job_find(&ref, typed, err) < 0 || job_read(&ref, job, parts | FINDINGS_PARTS, err) < 0)
        return -1;
    findings_add(job);
    return job->failed ? FAIL(err, "out of memory") : 0;
}

static int by_text(const void *a, const void *b)
{
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

static size_t count_hosts(const struct report *job)
{
    const char **hosts = calloc(job->ranks.count + 1, sizeof *hosts);
    size_t count = 0, distinct = 0;
    if (!hosts)
        return 0;
    FOR_EACH (rank, job->ranks) {
        if (rank->host && !(count && same(rank->host, hosts[count - 1])))
            hosts[count++] = rank->host;
    }
    qsort(hosts, count, sizeof *hosts, by_text);
    for (size_t i = 0; i < count; i++)
        distinct += !i || !same(hosts[i], hosts[i - 1]);
    free(hosts);
    return distinct;
}

void summary_size(struct buffer *out, const struct report *job)
{
    size_t hosts = count_hosts(job);
    buffer_printf(out, "%s rank%s", describe_size(job->jobs.rows).s,
                  job->jobs.rows->ranks == 1 ? "" : "s");
    if (hosts)
        buffer_printf(out, " on %zu host%s", hosts, hosts == 1 ? "" : "s");
}

void summary_state(struct buffer *out, const struct report *job)
{
    const struct job *row = job->jobs.rows;
    struct phrase ending = ending_phrase(row);
    buffer_printf(out, "%s%s %s",
                  *ending.s ? ending.s : text_or(job_state_word(row->state), "last seen"),
                  *ending.s                   ? ", after"
                  : row->state == JOB_RUNNING ? " for"
                                              : " after",
                  text_duration(job_seconds(row)).s);
    if (row->stuck_seconds > 0)
        buffer_printf(out, "; stuck for the last %s", text_duration(row->stuck_seconds).s);
}

static int longer_first(double first, double second)
{
    first = isnan(first) ? -1 : first;
    second = isnan(second) ? -1 : second;
    return (first < second) - (first > second);
}

static int costliest_site(const void *a, const void *b)
{
    return longer_first(((const struct site *)a)->seconds, ((const struct site *)b)->seconds);
}

static int costliest_call(const void *a, const void *b)
{
    return longer_first(((const struct call *)a)->seconds, ((const struct call *)b)->seconds);
}

void summary_sort(struct report *job)
{
    if (job->sites.count)
        qsort(job->sites.rows, job->sites.count, sizeof *job->sites.rows, costliest_site);
    if (job->calls.count)
        qsort(job->calls.rows, job->calls.count, sizeof *job->calls.rows, costliest_call);
}

void summary_site(struct buffer *out, const struct site *site)
{
    if (site->symbol && !site->file)
        buffer_printf(out, "%s at ", symbol_short(site->symbol).s);
    buffer_printf(out, "%s", site_place(site).s);
    if (site->symbol && site->file)
        buffer_printf(out, " in %s", symbol_short(site->symbol).s);
}

double summary_rank_seconds(const struct report *job)
{
    double seconds = 0;
    FOR_EACH (rank, job->ranks)
        seconds += rank->seconds > 0 ? rank->seconds : 0;
    return seconds > 0 ? seconds : NAN;
}
