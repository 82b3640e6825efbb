/* Time by rank: a bar for each rank of a small job, and otherwise a column for each run of ranks.
 */
#include <inttypes.h>
#include <math.h>

#include "report/html-sections.h"
#include "util/base.h"

enum { MOST_BARS = 16, BAR_PIXELS = 30, MOST_COLUMNS = 128, COLUMN_PIXELS = 200 };
#define WAIT_WORTH_SHOWING 0.05

/* Shares of the time, over a run of ranks. */
struct column {
    size_t timed, with_wait; /* ranks */
    double own, least_own, most_own, wait;
};

struct picture {
    struct column columns[MOST_COLUMNS];
    size_t count;
    int64_t ranks, each;
    const struct rank *busiest, *idlest;
    bool shows_wait;
};

static double own_share(const struct rank *rank)
{
    bool known =
        rank->rank >= 0 && rank->rank < INT32_MAX && rank->seconds > 0 && rank->mpi_seconds >= 0;
    return known ? fmax(1 - rank->mpi_seconds / rank->seconds, 0) : NAN;
}

static void add_rank(struct picture *picture, const struct rank *rank)
{
    struct column *column = &picture->columns[rank->rank / picture->each];
    double own = own_share(rank),
           wait = fmin(rank->cpu_wait_seconds / rank->cpu_measured_seconds, 1);
    column->least_own = column->timed ? fmin(column->least_own, own) : own;
    column->most_own = fmax(column->most_own, own);
    column->own += (own - column->own) / (double)++column->timed;
    if (rank->cpu_wait_seconds >= 0 && rank->cpu_measured_seconds > 0) {
        column->wait += (wait - column->wait) / (double)++column->with_wait;
    }
    if (!picture->busiest || own > own_share(picture->busiest))
        picture->busiest = rank;
    if (!picture->idlest || own < own_share(picture->idlest))
        picture->idlest = rank;
}

static void measure(struct picture *picture, const struct report *job)
{
    picture->ranks = LESSER(GREATER(job->jobs.rows->ranks, 1), INT32_MAX);
    FOR_EACH (rank, job->ranks) {
        if (!isnan(own_share(rank)))
            picture->ranks = GREATER(picture->ranks, rank->rank + 1);
    }
    picture->each = (picture->ranks + MOST_COLUMNS - 1) / MOST_COLUMNS;
    picture->count = (size_t)((picture->ranks + picture->each - 1) / picture->each);
    FOR_EACH (rank, job->ranks) {
        if (!isnan(own_share(rank)))
            add_rank(picture, rank);
    }
    for (size_t i = 0; i < picture->count; i++)
        picture->shows_wait |= picture->columns[i].wait >= WAIT_WORTH_SHOWING;
}

static const char *tip_for(struct html *page, const struct picture *picture, size_t place)
{
    const struct column *column = &picture->columns[place];
    int64_t first = (int64_t)place * picture->each;
    int64_t last = LESSER(first + picture->each, picture->ranks) - 1;
    const char *who = last > first
                          ? report_printf(&page->scratch, "Ranks %" PRId64 "-%" PRId64, first, last)
                          : report_printf(&page->scratch, "Rank %" PRId64, first);
    if (!column->timed)
        return report_printf(&page->scratch, "%s: unknown", who);
    return report_printf(&page->scratch, "%s: %s in own code, %s in MPI%s%s", who,
                         text_percent(column->own).s, text_percent(1 - column->own).s,
                         column->with_wait ? "; waiting for a CPU: " : "",
                         column->with_wait ? text_percent(column->wait).s : "");
}

static void label_bar(struct html *page, double from, double width, double y)
{
    if (width >= 0.12)
        html_add(page, "<text class=\"inside\" x=\"%.2f%%\" y=\"%.2f%%\" dy=\"4\">%s</text>\n",
                 100 * (from + width / 2), 100 * y, text_percent(width).s);
}

static void draw_bars(struct html *page, const struct picture *picture)
{
    double step = 1 / (double)picture->count;
    html_plot(page, "Each rank's share of time in its own code and in MPI",
              picture->count * BAR_PIXELS);
    for (size_t i = 0; i < picture->count; i++) {
        const struct column *bar = &picture->columns[i];
        const char *tip = tip_for(page, picture, i);
        double y = (double)i * step, height = (picture->shows_wait ? 0.64 : 0.8) * step;
        html_y_label(page, y + height / 2, report_printf(&page->scratch, "rank %zu", i));
        if (!bar->timed) {
            html_box(page, "absent", (struct html_area){0, y, 1, height}, tip);
            continue;
        }
        html_box(page, "own", (struct html_area){0, y, bar->own, height}, tip);
        html_box(page, "mpi", (struct html_area){bar->own, y, 1 - bar->own, height}, tip);
        label_bar(page, 0, bar->own, y + height / 2);
        label_bar(page, bar->own, 1 - bar->own, y + height / 2);
        if (picture->shows_wait)
            html_box(page, "wait", (struct html_area){0, y + 0.68 * step, bar->wait, 0.14 * step},
                     tip);
    }
    for (int percent = 0; percent <= 100; percent += 25)
        html_x_label(page, percent / 100.0, text_percent(percent / 100.0).s);
    html_plot_end(page, "share of the rank's time");
}

static void draw_columns(struct html *page, const struct picture *picture)
{
    double step = (double)picture->each / (double)picture->ranks;
    double width = picture->count <= MOST_COLUMNS / 2 ? 0.86 * step : step;
    html_plot(page, "The ranks' shares of time in their own code and in MPI", COLUMN_PIXELS);
    html_y_axis(page, "100%", "50%", "0");
    for (size_t i = 0; i < picture->count; i++) {
        const struct column *column = &picture->columns[i];
        const char *tip = tip_for(page, picture, i);
        double x = (double)i * step, edge = 1 - column->own;
        if (!column->timed) {
            html_box(page, "absent", (struct html_area){x, 0, width, 1}, tip);
            continue;
        }
        html_box(page, "mpi", (struct html_area){x, 0, width, edge}, tip);
        html_box(page, "own", (struct html_area){x, edge, width, column->own}, tip);
        html_box(page, "range",
                 (struct html_area){x, 1 - column->most_own, width,
                                    column->most_own - column->least_own},
                 tip);
        if (column->wait >= WAIT_WORTH_SHOWING)
            html_box(page, "wait", (struct html_area){x, 0.99 - column->wait, width, 0.02}, tip);
    }
    int64_t gap = (int64_t)html_round_up((double)picture->ranks / 5);
    for (int64_t rank = 0; rank < picture->ranks; rank += gap)
        html_x_label(page, ((double)rank + 0.5) / (double)picture->ranks, text_number(rank).s);
    html_plot_end(page, picture->each > 1
                            ? report_printf(&page->scratch, "rank (each column is the mean of %s)",
                                            html_counted(picture->each, "rank").s)
                            : "rank");
}

static void draw_keys(struct html *page, const struct picture *picture)
{
    bool any_absent = false;
    for (size_t i = 0; i < picture->count; i++)
        any_absent |= !picture->columns[i].timed;
    html_add(page, "<p class=\"keys\">");
    html_key(page, "own", "own code");
    html_key(page, "mpi", "in MPI");
    if (picture->each > 1)
        html_key(page, "range", "range of single ranks");
    if (picture->shows_wait)
        html_key(page, "wait", "waiting for a CPU, during either");
    if (any_absent)
        html_key(page, "absent", "unknown");
    html_add(page, "</p>\n");
}

void html_time_by_rank(struct html *page)
{
    struct picture picture = {0};
    measure(&picture, page->job);
    html_section(page, "ranks", "Time by rank");
    if (!picture.busiest || !picture.idlest) {
        html_unknown(page, "Unknown: no rank's time was recorded.");
        html_section_end(page);
        return;
    }
    struct phrase most = text_percent(own_share(picture.busiest));
    struct phrase least = text_percent(own_share(picture.idlest));
    if (!same(most.s, least.s))
        html_add(page,
                 "<p>Rank %s (%s) spent the most time in its own code, %s. Rank %s (%s) spent the "
                 "least, %s.</p>\n",
                 text_number(picture.busiest->rank).s, picture.busiest->host, most.s,
                 text_number(picture.idlest->rank).s, picture.idlest->host, least.s);
    draw_keys(page, &picture);
    (picture.count <= MOST_BARS ? draw_bars : draw_columns)(page, &picture);
    html_section_end(page);
}
