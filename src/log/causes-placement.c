/* How two jobs differ in where their ranks ran, and in what carried their bytes. */
#include <inttypes.h>
#include <math.h>

#include "log/causes.h"
#include "util/base.h"
#include "util/ranges.h"
#include "util/text.h"

#define CLEAR_WAIT 0.1    /* a difference in the share of time spent waiting for a CPU */
#define LEAST_SECONDS 0.3 /* of a run for that share to mean anything */

enum { MOST_GROUPS = 6 };

struct span {
    int64_t least, most; /* `most` is 0 if nothing is known */
};

struct shape {
    int64_t hosts;
    struct span ranks_per_host, cpus_per_rank, cpus_per_host, nodes_per_rank, threads, busy;
    double wait_share;
};

static void widen(struct span *span, int64_t number)
{
    if (number <= 0)
        return;
    span->least = span->most ? LESSER(span->least, number) : number;
    span->most = GREATER(span->most, number);
}

static int by_host(const void *a, const void *b)
{
    return strcmp(text_or((*(const struct rank *const *)a)->host, ""),
                  text_or((*(const struct rank *const *)b)->host, ""));
}

static void add_host(struct shape *shape, const struct rank **ranks, size_t count)
{
    struct buffer set = {0}, all = {0};
    for (size_t i = 0; i < count; i++)
        ranges_add(&set, ranks[i]->cpus);
    ranges_text(&all, &set);
    shape->hosts++;
    widen(&shape->ranks_per_host, (int64_t)count);
    widen(&shape->cpus_per_host, ranges_count(all.data));
    buffer_free(&all);
}

static struct shape shape_of(const struct report *job)
{
    struct shape shape = {.wait_share = NAN};
    const struct rank **sorted = calloc(job->ranks.count + 1, sizeof(struct rank *));
    size_t count = 0;
    FOR_EACH (rank, job->ranks) {
        widen(&shape.cpus_per_rank, ranges_count(rank->cpus));
        widen(&shape.nodes_per_rank, ranges_count(rank->numa_nodes));
        widen(&shape.threads, rank->threads);
        widen(&shape.busy, rank->busy_threads);
        if (rank->cpu_measured_seconds >= LEAST_SECONDS)
            shape.wait_share =
                fmax(shape.wait_share, rank->cpu_wait_seconds / rank->cpu_measured_seconds);
        if (sorted)
            sorted[count++] = rank;
    }
    if (count)
        qsort(sorted, count, sizeof(struct rank *), by_host);
    for (size_t first = 0, end; first < count; first = end) {
        for (end = first + 1; end < count && !by_host(&sorted[first], &sorted[end]);)
            end++;
        add_host(&shape, sorted + first, end - first);
    }
    free(sorted);
    return shape;
}

static const char *span_text(struct causes *causes, struct span span)
{
    return span.least == span.most
               ? report_printf(&causes->report, "%" PRId64, span.most)
               : report_printf(&causes->report, "%" PRId64 " to %" PRId64, span.least, span.most);
}

static void compare_spans(struct causes *causes, enum cause_kind kind, const char *name,
                          struct span a, struct span b)
{
    if (a.most > 0 && b.most > 0)
        causes_add(causes, (struct cause){.kind = kind,
                                          .name = name,
                                          .value = {span_text(causes, a), span_text(causes, b)},
                                          .weight = -1});
}

/* Ranks that moved in the same way share a row. */
static void compare_cpus(struct causes *causes, enum cause_kind kind)
{
    const struct report *a = &causes->sides[0].job, *b = &causes->sides[1].job;
    struct {
        const char *cpus[2];
        struct buffer ranks;
    } groups[MOST_GROUPS + 1] = {0};
    for (size_t i = 0; i < LESSER(a->ranks.count, b->ranks.count); i++) {
        const struct rank *then = &a->ranks.rows[i], *now = &b->ranks.rows[i];
        if (then->rank != now->rank || !then->cpus || !now->cpus || same(then->cpus, now->cpus))
            continue;
        size_t group = 0;
        while (group < MOST_GROUPS && groups[group].cpus[0] &&
               !(same(groups[group].cpus[0], then->cpus) && same(groups[group].cpus[1], now->cpus)))
            group++;
        groups[group].cpus[0] = group < MOST_GROUPS ? then->cpus : "others";
        groups[group].cpus[1] = group < MOST_GROUPS ? now->cpus : "not those";
        ranges_add(&groups[group].ranks, text_number(then->rank).s);
    }
    for (size_t group = 0; group <= MOST_GROUPS && groups[group].cpus[0]; group++) {
        struct buffer ranks = {0};
        ranges_text(&ranks, &groups[group].ranks);
        int64_t count = ranges_count(ranks.data);
        const char *name =
            ranks.size > 24
                ? report_printf(&causes->report, "CPUs of rank %lld and %" PRId64 " more",
                                strtoll(ranks.data, NULL, 10), count - 1)
                : report_printf(&causes->report, "CPUs of rank%s %s", count > 1 ? "s" : "",
                                buffer_text(&ranks));
        causes_add(causes, (struct cause){.kind = kind,
                                          .name = name,
                                          .value = {groups[group].cpus[0], groups[group].cpus[1]}});
        buffer_free(&ranks);
    }
}

static const char *quota_of(struct causes *causes, const struct report *job)
{
    double least = NAN;
    FOR_EACH (host, job->hosts)
        least = fmin(least, host->cpu_quota);
    return isfinite(least) ? report_printf(&causes->report, "%.3g CPUs", least) : "none";
}

static void compare_binding(struct causes *causes, const struct shape *a, const struct shape *b)
{
    const struct report *first = &causes->sides[0].job, *second = &causes->sides[1].job;
    size_t before = causes->count;
    compare_spans(causes, CAUSE_PLACEMENT, "CPUs for each rank", a->cpus_per_rank,
                  b->cpus_per_rank);
    compare_spans(causes, CAUSE_PLACEMENT, "CPUs for all ranks of a host", a->cpus_per_host,
                  b->cpus_per_host);
    compare_spans(causes, CAUSE_PLACEMENT, "NUMA nodes for each rank", a->nodes_per_rank,
                  b->nodes_per_rank);
    compare_cpus(causes, causes->count > before ? CAUSE_PLACEMENT : CAUSE_CPU_NUMBERS);
    if (first->hosts.count && second->hosts.count)
        causes_add(causes,
                   (struct cause){.kind = CAUSE_PLACEMENT,
                                  .name = "CPU quota",
                                  .value = {quota_of(causes, first), quota_of(causes, second)}});
    if (fabs(a->wait_share - b->wait_share) > CLEAR_WAIT)
        causes_add(causes, (struct cause){.kind = CAUSE_PLACEMENT,
                                          .name = "longest wait for a CPU",
                                          .value = {text_percent(a->wait_share).s,
                                                    text_percent(b->wait_share).s},
                                          .is_measured = true});
}

/* Stays empty if the job has no row for it, or the evidence did not tell. */
static void add_transports(struct buffer *out, const struct report *job, const char *between)
{
    FOR_EACH (row, job->transports) {
        if (same(row->between, between) && row->name && !same(row->name, "unknown"))
            buffer_item(out, " and ", row->name);
    }
}

/* `needed` is whether each job had such ranks. */
static void compare_transports(struct causes *causes, const char *between, const char *name,
                               const bool needed[2])
{
    struct buffer names[2] = {0};
    for (int i = 0; i < 2; i++) {
        add_transports(&names[i], &causes->sides[i].job, between);
        if (!needed[i] && !names[i].size)
            buffer_printf(&names[i], "none needed");
    }
    if (causes_both_have(causes, report_printf(&causes->report, "the transport %s", name),
                         names[0].size, names[1].size, PART_HOSTS))
        causes_add(causes, (struct cause){.kind = CAUSE_TRANSPORT,
                                          .name = name,
                                          .value = {names[0].data, names[1].data}});
    buffer_free(&names[0]);
    buffer_free(&names[1]);
}

void causes_placement(struct causes *causes)
{
    const struct report *first = &causes->sides[0].job, *second = &causes->sides[1].job;
    struct shape a = shape_of(first), b = shape_of(second);
    int64_t ranks[2] = {first->jobs.rows->ranks, second->jobs.rows->ranks};
    compare_spans(causes, CAUSE_PLACEMENT, "ranks", (struct span){ranks[0], ranks[0]},
                  (struct span){ranks[1], ranks[1]});
    compare_spans(causes, CAUSE_PLACEMENT, "hosts", (struct span){a.hosts, a.hosts},
                  (struct span){b.hosts, b.hosts});
    if (a.hosts > 1 || b.hosts > 1)
        compare_spans(causes, CAUSE_PLACEMENT, "ranks on each host", a.ranks_per_host,
                      b.ranks_per_host);
    if (causes_both_have(causes, "binding", a.cpus_per_rank.most, b.cpus_per_rank.most, PART_HOSTS))
        compare_binding(causes, &a, &b);
    if (causes_both_have(causes, "threads", a.threads.most, b.threads.most, PART_HOSTS)) {
        size_t before = causes->count;
        compare_spans(causes, CAUSE_THREADS, "busy threads in a rank", a.busy, b.busy);
        if (causes->count > before)
            causes->rows[before].is_measured = true;
        compare_spans(causes, CAUSE_THREADS, "threads in a rank", a.threads, b.threads);
    }
    compare_transports(causes, "ranks-of-a-host", "within a host",
                       (bool[]){a.ranks_per_host.most > 1, b.ranks_per_host.most > 1});
    compare_transports(causes, "hosts", "between hosts", (bool[]){a.hosts > 1, b.hosts > 1});
}
