#include "client/describe-time.h"

#include <math.h>

#include "client/describe.h"
#include "model/peers.h"
#include "model/sites.h"
#include "util/base.h"

struct ranked {
    double figure;
    size_t row;
};

static int greatest_first(const void *a, const void *b)
{
    const struct ranked *first = a, *second = b;
    int order = ORDER_OF(second->figure, first->figure);
    return order ? order : ORDER_OF(first->row, second->row);
}

void describe_mpi_share(struct buffer *out, const struct report *job)
{
    if (!(job_mpi_share(job) >= 0))
        return;
    buffer_printf(out, "%s", text_percent(job_mpi_share(job)).s);
    struct ranked *shares = calloc(job->ranks.count, sizeof *shares);
    size_t count = 0;
    FOR_EACH (rank, job->ranks) {
        if (shares && rank->mpi_share >= 0)
            shares[count++] = (struct ranked){rank->mpi_share, (size_t)(rank - job->ranks.rows)};
    }
    if (count > 1) {
        qsort(shares, count, sizeof *shares, greatest_first);
        const struct ranked *most = shares, *least = &shares[count - 1];
        buffer_printf(out, "; from %s on rank %s to %s on rank %s", text_percent(least->figure).s,
                      text_number(job->ranks.rows[least->row].rank).s, text_percent(most->figure).s,
                      text_number(job->ranks.rows[most->row].rank).s);
    }
    if (count > 2)
        buffer_printf(
            out, ", with a median of %s",
            text_percent((shares[count / 2].figure + shares[(count - 1) / 2].figure) / 2).s);
    free(shares);
}

void describe_sites(struct text_table *table, const struct report *job, size_t limit)
{
    size_t count = LESSER(job->sites.count, limit);
    bool estimated = false, lineless = false;
    double all = job_rank_seconds(job);
    if (!count)
        return;
    text_table_gap(table);
    text_table_columns(table, "CALL SITE|IN|FUNCTION|>CALLS|>BYTES|>TIME|>OF ALL TIME");
    for (const struct site *site = job->sites.rows; site < job->sites.rows + count; site++) {
        struct site_text symbol = symbol_short(site->symbol);
        estimated |= site->estimated;
        lineless |= site->object && !site->file;
        text_table_cell(table, site_place(site).s);
        text_table_cellf(table, "%.48s%s", symbol.s, strlen(symbol.s) > 48 ? "..." : "");
        text_table_cell(table, site->function);
        text_table_cell(table, text_number(site->count).s);
        text_table_cell(table, text_bytes((double)site->bytes).s);
        text_table_cellf(table, "%s%s", site->estimated ? "~" : "", text_duration(site->seconds).s);
        text_table_cell(table, text_percent(site->seconds / all).s);
    }
    text_table_end_columns(table);
    if (job->sites.count > count)
        text_table_line(table, STYLE_PLAIN, "and %zu more call sites; --json has them all",
                        job->sites.count - count);
    if (estimated)
        text_table_line(table, STYLE_PLAIN,
                        "~ marks an estimated time: the calls came too fast to time each one. "
                        "Counts are exact.");
    if (lineless)
        text_table_line(table, STYLE_PLAIN,
                        "Source lines need the debug information of a build with -g.");
}

void describe_peers(struct text_table *table, const struct report *job, size_t limit)
{
    size_t count = job->peers.count;
    struct ranked *order = count ? calloc(count, sizeof *order) : NULL;
    if (!order)
        return;
    for (size_t i = 0; i < count; i++)
        order[i] = (struct ranked){(double)job->peers.rows[i].bytes, i};
    qsort(order, count, sizeof *order, greatest_first);
    double total = peers_total(job);
    int64_t hosts = job->peers.rows->hosts;
    text_table_gap(table);
    text_table_columns(table, hosts > 1   ? "FROM HOSTS|TO HOSTS|>BYTES|>OF ALL POINT-TO-POINT"
                              : hosts > 0 ? "FROM HOST|TO HOST|>BYTES|>OF ALL POINT-TO-POINT"
                                          : ">FROM RANK|>TO RANK|>BYTES|>OF ALL POINT-TO-POINT");
    for (size_t i = 0; i < LESSER(count, limit); i++) {
        const struct peer *peer = &job->peers.rows[order[i].row];
        text_table_cell(table, peer_from(peer).s);
        text_table_cell(table, peer_to(peer).s);
        text_table_cell(table, text_bytes((double)peer->bytes).s);
        text_table_cell(table, text_percent(total > 0 ? (double)peer->bytes / total : NAN).s);
    }
    text_table_end_columns(table);
    if (count > limit)
        text_table_line(table, STYLE_PLAIN,
                        "and %zu more pairs; mpit-top draws them all as a matrix", count - limit);
    free(order);
}
