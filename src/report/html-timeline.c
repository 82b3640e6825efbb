/* The run over time: what happened between each two moments at which the totals were kept. */
#include <math.h>

#include "client/describe.h"
#include "log/timing.h"
#include "report/html-sections.h"
#include "util/base.h"

enum { MOST_STRETCHES = 160, MOST_CHANGES = 40, MOST_SETTINGS = 8, MOST_TIMED = 2 };

/* The job's totals so far. */
struct moment {
    double time, calls, seconds[HTML_SERIES];
};

struct timeline {
    struct moment *rows;
    size_t count;
    struct html_series series;
    double start, span, ranks;
    const void *source; /* the table that the last moment came from */
};

/* A moment is a run of one table's rows with one time. */
static void add_sample(struct timeline *line, const void *table, struct call_sample sample)
{
    if (!(sample.time >= line->start && sample.time <= line->start + line->span))
        return;
    if (line->source != table || line->rows[line->count - 1].time != sample.time)
        line->rows[line->count++].time = sample.time;
    line->source = table;
    struct moment *moment = &line->rows[line->count - 1];
    moment->calls += (double)GREATER(sample.count, 0);
    moment->seconds[html_series_of(&line->series, sample.name)] += fmax(sample.seconds, 0);
}

static int earliest_first(const void *a, const void *b)
{
    const struct moment *first = a, *second = b;
    return (first->time > second->time) - (first->time < second->time);
}

/* Keeps the first and the last, and between them those that are far enough apart to be seen. */
static void thin(struct timeline *line)
{
    double gap = line->span / MOST_STRETCHES;
    size_t kept = LESSER(line->count, 1);
    for (size_t i = 1; i < line->count; i++) {
        double time = line->rows[i].time;
        if (time - line->rows[kept - 1].time >= gap &&
            (i == line->count - 1 || line->rows[line->count - 1].time - time >= gap))
            line->rows[kept++] = line->rows[i];
    }
    line->count = kept;
}

static void gather(struct timeline *line, const struct report *job)
{
    FOR_EACH (sample, job->call_samples)
        add_sample(line, &job->call_samples, *sample);
    FOR_EACH (sample, job->change_samples) {
        if (sample > job->change_samples.rows &&
            (sample->done != sample[-1].done || sample->change != sample[-1].change))
            line->source = NULL;
        add_sample(line, &job->change_samples,
                   (struct call_sample){sample->time, sample->name, sample->count, sample->bytes,
                                        sample->seconds});
    }
    FOR_EACH (call, job->calls)
        add_sample(line, &job->calls,
                   (struct call_sample){line->start + line->span, call->name, call->count,
                                        call->bytes, call->seconds});
    qsort(line->rows, line->count, sizeof *line->rows, earliest_first);
    thin(line);
}

static double position(const struct timeline *line, double time)
{
    return (time - line->start) / line->span;
}

/* The whole height of the stretch that ends at this moment. */
static struct html_area stretch_area(const struct timeline *line, const struct moment *to)
{
    double x = position(line, to[-1].time);
    return (struct html_area){x, 0, position(line, to->time) - x, 1};
}

/* Negative if totals fell, as they do when a host stops answering. */
static double call_rate(const struct moment *to)
{
    return (to->calls - to[-1].calls) / (to->time - to[-1].time);
}

static const char *stretch_name(struct html *page, const struct timeline *line,
                                const struct moment *to)
{
    return report_printf(&page->scratch, "%s to %s", text_duration(to[-1].time - line->start).s,
                         text_duration(to->time - line->start).s);
}

static void mark_changes(struct html *page, const struct timeline *line, bool numbered)
{
    double last_line = -1, last_number = -1;
    FOR_EACH (change, page->job->changes) {
        double x = position(line, change->time);
        if (!outcome_may_have_effect(change->outcome) || !(x >= 0 && x <= 1) ||
            x - last_line < 0.5 / MOST_STRETCHES)
            continue;
        last_line = x;
        html_add(page,
                 "<line class=\"change\" x1=\"%.2f%%\" x2=\"%.2f%%\" y1=\"-4\" y2=\"100%%\">"
                 "<title>Change %s</title></line>\n",
                 100 * x, 100 * x, text_number(change->id).s);
        if (numbered && x - last_number >= 0.05) {
            last_number = x;
            html_add(page, "<text class=\"change\" x=\"%.2f%%\" y=\"-8\">%s</text>\n", 100 * x,
                     text_number(change->id).s);
        }
    }
}

static void end_plot(struct html *page, const struct timeline *line, const char *what)
{
    static const struct {
        double from, seconds;
        const char *name;
    } units[] = {{3 * 86400, 86400, "d"}, {3 * 3600, 3600, "h"}, {180, 60, "min"}, {0, 1, "s"}};
    size_t unit = 0;
    while (line->span < units[unit].from)
        unit++;
    double span = line->span / units[unit].seconds, gap = html_round_up(span / 6);
    for (int i = 0; i * gap <= span; i++)
        html_x_label(page, i * gap / span,
                     report_printf(&page->scratch, "%g %s", i * gap, units[unit].name));
    html_plot_end(page, what);
}

static void draw_shares(struct html *page, const struct timeline *line)
{
    html_series_keys(page, &line->series);
    html_plot(page, "The share of time in each MPI function, over the run", 170);
    html_y_axis(page, "100%", "50%", "0");
    html_box(page, "empty", (struct html_area){0, 0, position(line, line->rows->time), 1},
             "The job was starting");
    for (const struct moment *to = line->rows + 1; to < line->rows + line->count; to++) {
        struct html_area area = stretch_area(line, to);
        if (call_rate(to) < 0) {
            html_box(page, "absent", area, "Unknown");
            continue;
        }
        area.y = 1;
        for (size_t i = 0; i < HTML_SERIES; i++) {
            double seconds = fmax(to->seconds[i] - to[-1].seconds[i], 0);
            area.height = seconds / (to->time - to[-1].time) / line->ranks;
            area.y -= area.height;
            html_box(page, line->series.colours[i], area,
                     report_printf(&page->scratch, "%s: %s in %.40s", stretch_name(page, line, to),
                                   text_percent(fmin(area.height, 1)).s,
                                   html_series_name(&line->series, i)));
        }
    }
    mark_changes(page, line, true);
    end_plot(page, line, "share of all ranks' time that was spent in MPI");
}

static void draw_rate(struct html *page, const struct timeline *line)
{
    double top = 2;
    for (size_t i = 1; i < line->count; i++)
        top = fmax(top, html_axis_top(call_rate(&line->rows[i])));
    html_plot(page, "MPI calls each second, over the run", 80);
    html_y_axis(page, text_count(top).s, "", "0");
    for (const struct moment *to = line->rows + 1; to < line->rows + line->count; to++) {
        struct html_area area = stretch_area(line, to);
        area.height = call_rate(to) / top;
        area.y = 1 - area.height;
        html_box(page, "rate", area,
                 report_printf(&page->scratch, "%s: %s calls each second",
                               stretch_name(page, line, to), text_count(call_rate(to)).s));
    }
    mark_changes(page, line, false);
    end_plot(page, line, "MPI calls each second, on all ranks");
}

static void list_effects(struct html *page, const struct change *change)
{
    struct timing timing = timing_of_change(page->job, change);
    size_t shown = 0;
    FOR_EACH (timed, timing) {
        if (isnan(timed->side[0].per_call) || isnan(timed->side[1].per_call) ||
            shown++ >= MOST_TIMED)
            continue;
        html_add(page, "<div>Time per %s: %s before, %s after%s<b>%s</b></div>", timed->name,
                 timing_per_call(&timed->side[0]).s, timing_per_call(&timed->side[1]).s,
                 *timing_verdict(timed).s ? ", " : "", timing_verdict(timed).s);
    }
    if (!shown)
        html_add(page, "<div class=\"unknown\">Its effect on the time per call is unknown.</div>");
    free(timing.rows);
}

static void list_change(struct html *page, const struct change *change)
{
    const struct report *job = page->job;
    size_t settings = 0;
    html_add(page, "<tr><td><b>%s</b></td><td class=\"figure\">%s</td><td>",
             text_number(change->id).s, text_duration(change->time - job->jobs.rows->started).s);
    FOR_EACH (setting, job->settings) {
        if (setting->change != change->id || settings++ >= MOST_SETTINGS)
            continue;
        struct buffer text = {0};
        describe_setting(&text, job, setting);
        html_add(page, "<div><code>%s</code></div>", buffer_text(&text));
        buffer_free(&text);
    }
    if (settings > MOST_SETTINGS)
        html_add(page, "<div>and %zu more</div>", settings - MOST_SETTINGS);
    html_add(page, "<div class=\"aside\">%s %s%s%s</div>",
             text_or(outcome_word(change->outcome), "unknown"), describe_place(job, change->comm).s,
             change->reason ? ": " : "", text_or(change->reason, ""));
    if (outcome_took_effect(change->outcome))
        list_effects(page, change);
    html_add(page, "</td></tr>\n");
}

static void list_changes(struct html *page)
{
    size_t count = page->job->changes.count, shown = LESSER(count, MOST_CHANGES);
    if (!count) {
        html_add(page, "<p class=\"aside\">No setting was changed through mpit while the job "
                       "ran.</p>\n");
        return;
    }
    html_table(page, "Change|>After|What it did");
    for (size_t i = 0; i < shown; i++)
        list_change(page, &page->job->changes.rows[i]);
    html_table_end(page, shown, count);
}

void html_timeline(struct html *page)
{
    const struct report *job = page->job;
    struct timeline line = {
        .rows = html_allocate(page, job->call_samples.count + job->change_samples.count + 1,
                              sizeof *line.rows),
        .series = html_series_by_time(job),
        .start = job->jobs.rows->started,
        .span = job->jobs.rows->updated - job->jobs.rows->started,
        .ranks = (double)job->ranks.count,
    };
    if (line.rows && line.ranks && line.span > 1e-3 && line.span < 1e10)
        gather(&line, job);
    html_section(page, "timeline", "The run over time");
    if (line.count > 2) {
        draw_shares(page, &line);
        draw_rate(page, &line);
    } else {
        html_unknown(page, "Unknown: the job's totals were recorded too few times to show how it "
                           "went. That is usual for a very short job.");
    }
    list_changes(page);
    html_section_end(page);
    free(line.rows);
}
