#include "client/placement.h"

#include <inttypes.h>
#include <math.h>

#include "model/transports.h"
#include "util/base.h"
#include "util/text.h"

enum { FIRST_RANKS = 8, WORST_RANKS = 4, MOST_QUOTAS = 4 };

static double wait_share(const struct rank *rank)
{
    return rank->cpu_measured_seconds > 0 ? rank->cpu_wait_seconds / rank->cpu_measured_seconds
                                          : NAN;
}

/* The least share of waiting among the few worst ranks. */
static double worst_shares_from(const struct report *job)
{
    double worst[WORST_RANKS] = {0};
    FOR_EACH (rank, job->ranks) {
        double share = wait_share(rank);
        for (size_t i = 0; i < WORST_RANKS; i++) {
            double other = worst[i];
            if (share > other) {
                worst[i] = share;
                share = other;
            }
        }
    }
    return worst[WORST_RANKS - 1];
}

static void describe_quotas(struct text_table *table, const struct report *job)
{
    size_t count = 0;
    FOR_EACH (host, job->hosts) {
        if (host->cpu_quota > 0 && ++count <= MOST_QUOTAS)
            text_table_line(table, STYLE_PLAIN,
                            "On %s the job's cgroup has a quota of %.3g CPUs, and was throttled "
                            "for %s.",
                            text_or(host->host, "?"), host->cpu_quota,
                            text_duration(host->throttled_seconds).s);
    }
    if (count > MOST_QUOTAS)
        text_table_line(table, STYLE_PLAIN, "%zu more hosts have a quota.", count - MOST_QUOTAS);
}

void describe_placement(struct text_table *table, const struct report *job)
{
    size_t known = 0, shown = 0;
    FOR_EACH (rank, job->ranks)
        known += rank->cpus != NULL;
    if (!known)
        return;
    double least = worst_shares_from(job);
    text_table_gap(table);
    text_table_columns(table, ">RANK|HOST|CPUS|NUMA|>THREADS|>BUSY|>WAITED FOR A CPU");
    FOR_EACH (rank, job->ranks) {
        bool wanted =
            shown < FIRST_RANKS || known <= FIRST_RANKS + WORST_RANKS || wait_share(rank) >= least;
        if (!rank->cpus || !wanted || shown == FIRST_RANKS + WORST_RANKS)
            continue;
        shown++;
        text_table_cell(table, text_number(rank->rank).s);
        text_table_cell(table, rank->host);
        if (rank->busy_cpus && !same(rank->busy_cpus, rank->cpus))
            text_table_cellf(table, "%s (busy on %s)", rank->cpus, rank->busy_cpus);
        else
            text_table_cell(table, rank->cpus);
        text_table_cell(table, rank->numa_nodes);
        text_table_cell(table, text_number(rank->threads).s);
        text_table_cell(table, text_number(rank->busy_threads).s);
        text_table_cell(table, text_percent(wait_share(rank)).s);
    }
    text_table_end_columns(table);
    if (known > shown)
        text_table_line(table, STYLE_PLAIN,
                        "These are the first ranks and those that waited longest; --json has the "
                        "other %zu.",
                        known - shown);
    describe_quotas(table, job);
}

void describe_rank_placement(struct buffer *out, const struct rank *rank)
{
    if (!rank->cpus)
        return;
    buffer_printf(out, "CPU%s %s", strpbrk(rank->cpus, ",-") ? "s" : "", rank->cpus);
    if (rank->numa_nodes)
        buffer_printf(out, " (NUMA %s)", rank->numa_nodes);
    buffer_printf(out, ", %s thread%s", text_number(rank->threads).s,
                  rank->threads == 1 ? "" : "s");
    if (rank->busy_threads >= 0)
        buffer_printf(out, " (%" PRId64 " busy)", rank->busy_threads);
    if (wait_share(rank) >= 0)
        buffer_printf(out, ", waited for a CPU %s of the time", text_percent(wait_share(rank)).s);
}

void describe_transport(struct buffer *out, const struct transport *transport, bool with_evidence)
{
    buffer_printf(out, "%s: %s",
                  same(transport->between, WITHIN_HOSTS) ? "within a host" : "between hosts",
                  text_or(transport->name, "unknown"));
    if (with_evidence && transport->evidence)
        buffer_printf(out, " (%s)", transport->evidence);
}

void describe_transports(struct text_table *table, const struct report *job)
{
    if (job->transports.count)
        text_table_gap(table);
    FOR_EACH (transport, job->transports) {
        struct buffer text = {0};
        describe_transport(&text, transport, false);
        text_table_line(table, STYLE_HEADING, "Transport %s", buffer_text(&text));
        if (transport->evidence)
            text_table_line(table, STYLE_PLAIN, "  %s", transport->evidence);
        buffer_free(&text);
    }
}
