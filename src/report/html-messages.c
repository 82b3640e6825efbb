/* Who talks to whom, and the sizes of messages. */
#include <math.h>

#include "model/peers.h"
#include "model/sizes.h"
#include "report/html-sections.h"
#include "util/base.h"

enum { MOST_CELLS = 64, MOST_PAIRS = 8, LEVELS = 5, CLASSES = 32 };

/* Level 0 is the busiest, and each holds a quarter of the bytes of the one before. */
static const char *const level_colours[LEVELS] = {"h5", "h4", "h3", "h2", "h1"};

static size_t level_of(const struct peer_matrix *matrix, double bytes)
{
    return (size_t)fmin(log2(matrix->most / bytes) / 2, LEVELS - 1);
}

static void draw_cell(struct html *page, const struct peer_matrix *matrix, size_t from, size_t to,
                      double size)
{
    double bytes = matrix->bytes[from * matrix->side + to], step = 1 / (double)matrix->side;
    if (bytes > 0)
        html_box(page, level_colours[level_of(matrix, bytes)],
                 (struct html_area){(double)to * step, (double)from * step, size, size},
                 report_printf(&page->scratch, "%.32s to %.32s: %s",
                               peer_matrix_label(matrix, from).s, peer_matrix_label(matrix, to).s,
                               text_bytes(bytes).s));
}

static void draw_matrix(struct html *page, const struct peer_matrix *matrix)
{
    double step = 1 / (double)matrix->side, size = matrix->side <= 16 ? step - 0.006 : step;
    html_add(page, "<div class=\"square%s\">", matrix->side <= 4 ? " small" : "");
    html_plot(page, "Bytes from each sender, in rows, to each receiver, in columns", 320);
    html_box(page, "empty", (struct html_area){0, 0, 1 - step + size, 1 - step + size}, NULL);
    for (size_t from = 0; from < matrix->side; from++) {
        for (size_t to = 0; to < matrix->side; to++)
            draw_cell(page, matrix, from, to, size);
    }
    /* Hosts' names are too long for an axis, so they are numbered. */
    double hosts = (double)GREATER(matrix->hosts, 1), parties = (double)matrix->units * hosts;
    double each = (double)matrix->each * hosts, gap = parties <= 8 ? 1 : html_round_up(parties / 5);
    for (int i = 0; i * gap < parties; i++) {
        const char *label = report_printf(&page->scratch, "%.0f", i * gap);
        html_x_label(page, (i * gap + 0.5) / each * step, label);
        html_y_label(page, (i * gap + 0.5) / each * step, label);
    }
    const char *grouped = report_printf(&page->scratch, ", in groups of %.0f", each);
    html_plot_end(page, report_printf(&page->scratch, "%s%s; each row sends to the columns",
                                      matrix->hosts ? "hosts in the order of their ranks" : "ranks",
                                      each > 1 ? grouped : ""));
    html_add(page, "</div>\n");
}

static void draw_levels(struct html *page, const struct peer_matrix *matrix)
{
    bool used[LEVELS] = {0};
    for (size_t i = 0; i < matrix->side * matrix->side; i++) {
        if (matrix->bytes[i] > 0)
            used[level_of(matrix, matrix->bytes[i])] = true;
    }
    html_add(page, "<p class=\"keys\">");
    for (int level = 0; level < LEVELS; level++) {
        double most = ldexp(matrix->most, -2 * level);
        if (used[level])
            html_key(page, level_colours[level],
                     report_printf(&page->scratch, "up to %s", text_bytes(most).s));
    }
    html_add(page, "</p>\n");
}

static void list_pairs(struct html *page)
{
    struct peer top[MOST_PAIRS + 1] = {0};
    FOR_EACH (peer, page->job->peers) {
        for (size_t i = MOST_PAIRS; i-- > 0 && peer->bytes > top[i].bytes;) {
            top[i + 1] = top[i];
            top[i] = *peer;
        }
    }
    html_add(page, "<div>");
    html_table(page, top->from_host ? "From host|To host|>Bytes" : "From rank|To rank|>Bytes");
    for (const struct peer *peer = top; peer < top + MOST_PAIRS && peer->bytes; peer++)
        html_add(page, "<tr><td>%s</td><td>%s</td><td class=\"figure\">%s</td></tr>\n",
                 peer_from(peer).s, peer_to(peer).s, text_bytes((double)peer->bytes).s);
    html_table_end(page, 0, 0);
    if (page->job->peers.count > MOST_PAIRS)
        html_add(page, "<p class=\"aside\">These are the busiest of %s.</p>",
                 html_counted((int64_t)page->job->peers.count, "pair").s);
    html_add(page, "</div>\n");
}

static void list_transports(struct html *page)
{
    size_t count = page->job->transports.count, shown = LESSER(count, MOST_PAIRS);
    if (!count) {
        html_unknown(page, "What carried the bytes is unknown.");
        return;
    }
    html_table(page, "Carried by|Between|How that is known");
    for (const struct transport *row = page->job->transports.rows;
         row < page->job->transports.rows + shown; row++)
        html_add(page, "<tr><td class=\"word\"><b>%s</b></td><td>%s</td><td>%s</td></tr>\n",
                 text_or(row->name, "unknown"),
                 same(row->between, "ranks-of-a-host") ? "ranks of a host" : row->between,
                 row->evidence);
    html_table_end(page, shown, count);
}

void html_peers(struct html *page)
{
    struct peer_matrix matrix = peer_matrix_make(page->job, MOST_CELLS);
    html_section(page, "peers", "Who talks to whom");
    if (matrix.most > 0) {
        html_add(page,
                 "<p>The ranks sent %s in point-to-point messages. Collectives are not "
                 "included.</p>\n",
                 text_bytes(peers_total(page->job)).s);
        draw_levels(page, &matrix);
        html_add(page, "<div class=\"beside\">");
        draw_matrix(page, &matrix);
        list_pairs(page);
        html_add(page, "</div>\n");
    } else {
        html_absent(page, PART_PEERS,
                    "No point-to-point bytes were recorded. Those of collectives "
                    "are not counted by pair.");
    }
    list_transports(page);
    html_section_end(page);
    peer_matrix_free(&matrix);
}

struct histogram {
    struct html_series series;
    double calls[CLASSES][HTML_SERIES], sums[CLASSES], most;
    unsigned first, last;
};

static double by_sized_calls(const struct call *call)
{
    return call->sizes ? (double)call->count : 0;
}

static void add_sizes(struct histogram *histogram, const struct call *call)
{
    size_t series = html_series_of(&histogram->series, call->name);
    for (char *at = (char *)call->sizes; at; at = *at == ',' ? at + 1 : NULL) {
        unsigned size = size_class_of(strtoull(at, &at, 10));
        double calls = *at == '=' ? (double)strtoll(at + 1, &at, 10) : 0;
        if (calls <= 0)
            continue;
        histogram->calls[size][series] += calls;
        histogram->most = fmax(histogram->most, histogram->sums[size] += calls);
        histogram->first = LESSER(histogram->first, size);
        histogram->last = GREATER(histogram->last, size);
    }
}

static const char *class_start(struct html *page, unsigned size)
{
    static const char *const units[] = {"", "K", "M", "G", "T", "P", "E"};
    return report_printf(&page->scratch, "%u%s", size ? 1U << 2 * size % 10 : 0,
                         units[2 * size / 10]);
}

static void draw_histogram(struct html *page, const struct histogram *histogram)
{
    unsigned first = histogram->first - LESSER(histogram->first, 1), end = histogram->last + 2;
    double top = html_axis_top(histogram->most), step = 1.0 / (end - first);
    html_series_keys(page, &histogram->series);
    html_plot(page, "The number of calls of each size", 170);
    html_y_axis(page, text_count(top).s, text_count(top / 2).s, "0");
    for (unsigned size = histogram->first; size <= histogram->last; size++) {
        struct html_area area = {(size - first + 0.06) * step, 1, 0.88 * step, 0};
        /* A few large calls may matter more than many small ones, so each size stays visible. */
        double height = fmax(histogram->sums[size] / top, 0.012);
        for (size_t i = 0; i < HTML_SERIES; i++) {
            double calls = histogram->calls[size][i];
            if (!calls)
                continue;
            area.height = height * calls / histogram->sums[size];
            area.y -= area.height;
            html_box(page, histogram->series.colours[i], area,
                     report_printf(&page->scratch, "%.40s: %s calls of %s to %s bytes",
                                   html_series_name(&histogram->series, i), text_count(calls).s,
                                   class_start(page, size), class_start(page, size + 1)));
        }
        html_add(page, "<text class=\"above%s\" x=\"%.2f%%\" y=\"%.2f%%\" dy=\"-4\">%s</text>\n",
                 end - first > 6 ? " wide" : "", 100 * (area.x + area.width / 2), 100 * area.y,
                 histogram->sums[size] ? text_count(histogram->sums[size]).s : "");
    }
    for (unsigned size = first; size <= end; size += 1 + (end - first) / 8)
        html_x_label(page, (size - first) * step, class_start(page, size));
    html_plot_end(page, "number of calls, by the bytes in each");
}

void html_sizes(struct html *page)
{
    struct histogram histogram = {html_series_by(page->job, by_sized_calls), .first = CLASSES};
    FOR_EACH (call, page->job->calls)
        add_sizes(&histogram, call);
    html_section(page, "sizes", "Message sizes");
    if (histogram.most > 0)
        draw_histogram(page, &histogram);
    else
        html_unknown(page, "No call that moves data is recorded.");
    html_section_end(page);
}
