/* The whole run as graphs, with each change marked, and the pace before and after it. */
#include <math.h>
#include <stdio.h>

#include "client/describe.h"
#include "model/call-times.h"
#include "model/comms.h"
#include "model/sizes.h"
#include "tui/views.h"
#include "util/base.h"
#include "vars/variable.h"

enum { MARGIN = 10 };

static struct area column_at(const struct trace *trace, struct area area, double time)
{
    double start = trace->rows[0].time, span = trace->rows[trace->count - 1].time - start;
    double part = span > 0 ? fmin(fmax((time - start) / span, 0), 1) : 0;
    cut_left(&area, LESSER((int)(part * area.width), area.width - 1));
    return cut_left(&area, 1);
}

/* Marks go where the graph leaves room, and recolour it where it does not. */
static void draw_mark(struct area column, enum role role)
{
    while (column.height && column.width) {
        struct area cell = cut_top(&column, 1);
        uint32_t code = cell.canvas->cells[cell.y * cell.canvas->width + cell.x].code;
        put_glyphs(&cell, role, code == ' ' ? L'┊' : code, 1);
    }
}

static void draw_measure(const struct scene *scene, struct area area, enum measure measure)
{
    static const char *const labels[] = {"calls/s", "bytes/s", "in MPI"};
    const struct trace *trace = &scene->model->trace;
    struct area margin = cut_left(&area, MARGIN - 1);
    double values[MOST_POINTS];
    cut_left(&area, 1);
    trace_plot(trace, measure, NULL, trace->rows[0].time, trace->rows[trace->count - 1].time,
               values, area.width);
    double top = measure == MEASURE_SHARE ? 1 : greatest(values, area.width) * 1.1;
    struct area line = cut_top(&margin, 1);
    put_right(
        &line, ROLE_FAINT, "%s",
        (const struct phrase[]){text_count(top), text_bytes(top), text_percent(top)}[measure].s);
    put_right(&margin, ROLE_HEADING, "%s", labels[measure]);
    draw_graph(area, values, top, measure == MEASURE_SHARE ? ROLE_GOOD : ROLE_ACCENT);
    FOR_EACH (change, scene->model->now.changes) {
        if (outcome_may_have_effect(change->outcome))
            draw_mark(column_at(trace, area, change->time), ROLE_WARNING);
    }
    if (scene->in_past)
        draw_mark(column_at(trace, area, scene->to->time), ROLE_STRONG);
}

static void draw_axis(const struct scene *scene, struct area line)
{
    const struct trace *trace = &scene->model->trace;
    struct area ends = line;
    cut_left(&line, MARGIN);
    put(&ends, ROLE_FAINT, "%*s ", MARGIN - 1, "start");
    put_right(&ends, ROLE_FAINT, " %s",
              text_duration(trace->rows[trace->count - 1].time - trace->rows[0].time).s);
    put_glyphs(&ends, ROLE_FAINT, L'─', ends.width);
    FOR_EACH (change, scene->model->now.changes) {
        struct area label = column_at(trace, line, change->time);
        label.width = line.x + line.width - label.x;
        if (outcome_may_have_effect(change->outcome))
            put(&label, ROLE_WARNING, "%s", text_number(change->id).s);
    }
    struct area here = column_at(trace, line, scene->to->time);
    put_glyphs(&here, ROLE_STRONG, L'▲', scene->in_past);
}

static void draw_graphs(const struct scene *scene, struct area area)
{
    area = cut_left(&area, MOST_POINTS + MARGIN);
    struct area axis = cut_bottom(&area, 1);
    int third = area.height / 3;
    if (area.height >= 6) {
        struct area share = cut_bottom(&area, third);
        cut_top(&share, third > 3);
        draw_measure(scene, share, MEASURE_SHARE);
    }
    if (third >= 4)
        draw_measure(scene, cut_bottom(&area, third), MEASURE_BYTES);
    draw_measure(scene, area, MEASURE_CALLS);
    draw_axis(scene, axis);
}

/* The daemon takes a sample between a change's being asked for and its outcome. */
static double last_before(const struct trace *trace, const struct change *change)
{
    const struct moment *moment = trace_at(trace, change->time);
    bool sampled = moment && moment + 1 < trace->rows + trace->count &&
                   moment[1].time < change->time + change->seconds;
    return sampled ? moment[1].time : change->time;
}

/* From the last change that took effect up to this one, or from this one to the next. The first
 * span starts at the first sample, which leaves MPI_Init out. */
static struct pace pace_beside(const struct model *model, const struct change *change, bool after,
                               const char *name)
{
    double from = nextafter(model_job(model)->started, INFINITY), to = INFINITY;
    for (size_t i = model->now.changes.count; i-- > 0;) {
        const struct change *other = &model->now.changes.rows[i];
        if (!outcome_may_have_effect(other->outcome))
            continue;
        if (other < change + after) {
            from = other->time + fmax(other->seconds, 0);
            break;
        }
        if (other <= change || after)
            to = last_before(&model->trace, other);
    }
    return trace_pace_within(&model->trace, from, to, name);
}

static void describe_change(struct buffer *out, const struct model *model,
                            const struct change *change)
{
    if (change->undoes > 0)
        buffer_printf(out, "undo of %s", text_number(change->undoes).s);
    FOR_EACH (setting, model->now.settings) {
        if (setting->change == change->id && change->undoes <= 0)
            buffer_printf(
                out, "%s%s=%s%s", out->size ? ", " : "", text_or(setting->name, "?"),
                value_describe(variable_find(&model->catalog, setting->name), setting->value).s,
                sizes_suffix(setting->sizes).s);
    }
}

static void draw_change(const struct scene *scene, struct grid *grid, const struct change *change)
{
    const struct model *model = scene->model;
    struct pace before = pace_beside(model, change, false, NULL),
                after = pace_beside(model, change, true, NULL);
    struct buffer what = {0};
    describe_change(&what, model, change);
    grid_text(grid, outcome_may_have_effect(change->outcome) ? ROLE_WARNING : ROLE_FAINT,
              text_number(change->id).s);
    grid_text(grid, ROLE_PLAIN, text_duration(change->time - model_job(model)->started).s);
    grid_text(grid, ROLE_PLAIN, buffer_text(&what));
    grid_text(grid, ROLE_PLAIN, comm_label(&model->now, change->comm));
    struct area cell = grid_cell(grid);
    if (change->outcome == OUTCOME_APPLIED)
        put(&cell, ROLE_PLAIN, "%s › %s", text_count(before.calls).s, text_count(after.calls).s);
    else
        put(&cell, outcome_may_have_effect(change->outcome) ? ROLE_WARNING : ROLE_BAD, "%s",
            text_or(outcome_word(change->outcome), "-"));
    buffer_free(&what);
}

static void draw_comparison(struct area *area, const char *label, struct pace before,
                            struct pace after)
{
    put_line(area, ROLE_PLAIN, "%-16.16s %6s › %-6s calls/s %4s › %-4s of time %7s › %s", label,
             text_count(before.calls).s, text_count(after.calls).s, text_percent(before.share).s,
             text_percent(after.share).s, text_duration(before.per_call).s,
             text_duration(after.per_call).s);
}

/* Just the calls that the change is about, those that took most time first. */
static void draw_touched(const struct report *job, struct area *area, const struct change *change)
{
    enum { MOST_LINES = 2 };
    struct order order = order_begin(job->change_times.count);
    FOR_EACH (row, job->change_times) {
        if (row->change == change->id && !row->after && row->name && change_time_after(job, row))
            order_add(&order, (size_t)(row - job->change_times.rows), NULL, row->seconds);
    }
    order_sort(&order, false);
    for (size_t i = 0; i < LESSER(order.count, MOST_LINES); i++) {
        const struct change_time *before = &job->change_times.rows[order.rows[i].index];
        const struct change_time *after = change_time_after(job, before);
        put_line(area, ROLE_PLAIN, "touched %s%s: %s › %s  %s", before->name,
                 sizes_suffix(before->sizes).s, change_time_text(before).s,
                 change_time_text(after).s, change_time_verdict(before, after).s);
    }
    free(order.rows);
}

static void draw_details(const struct model *model, struct area area, const struct change *change)
{
    struct pace before = pace_beside(model, change, false, NULL),
                after = pace_beside(model, change, true, NULL);
    if (outcome_may_have_effect(change->outcome))
        draw_rule(&area, "change %s, %s: the %s before › the %s after", text_number(change->id).s,
                  text_or(outcome_word(change->outcome), "-"), text_duration(before.seconds).s,
                  text_duration(after.seconds).s);
    else
        draw_rule(&area, "change %s, %s", text_number(change->id).s,
                  text_or(outcome_word(change->outcome), "-"));
    if (change->reason)
        (outcome_may_have_effect(change->outcome) ? put_line : put_wrapped)(&area, ROLE_WARNING,
                                                                            "%s", change->reason);
    if (!outcome_may_have_effect(change->outcome))
        return;
    draw_touched(&model->now, &area, change);
    draw_comparison(&area, "all of MPI", before, after);
    struct order order = order_begin(model->trace.name_count);
    for (size_t i = 0; i < order.room; i++) {
        double share = fmax(pace_beside(model, change, false, model->trace.names[i]).share,
                            pace_beside(model, change, true, model->trace.names[i]).share);
        if (share > 0)
            order_add(&order, i, NULL, share);
    }
    order_sort(&order, false);
    FOR_EACH (place, order) {
        const char *name = model->trace.names[place->index];
        draw_comparison(&area, name, pace_beside(model, change, false, name),
                        pace_beside(model, change, true, name));
    }
    free(order.rows);
}

void view_timeline(const struct scene *scene, struct area area)
{
    const struct model *model = scene->model;
    const struct column columns[] = {
        {"#", 3, 0, RIGHT},     {"AT", 11, 60, LEFT},     {"CHANGE", 0, 0, LEFT},
        {"WHERE", 9, 70, LEFT}, {"CALLS/S", 15, 0, LEFT}, {0},
    };
    struct order order = order_begin(model->now.changes.count);
    for (size_t i = model->now.changes.count; i-- > 0;) {
        struct buffer what = {0};
        if (*scene->cursor->search)
            describe_change(&what, model, &model->now.changes.rows[i]);
        if (search_finds(scene->cursor->search, buffer_text(&what)))
            order_add(&order, i, NULL, 0);
        buffer_free(&what);
    }
    struct area pane = cut_pane(&area, order.count ? GREATER(area.height / 4, 6) : 0);
    struct area list = cut_bottom(&area, LESSER((int)LESSER(order.count, 99) + 1, area.height / 3));
    if (model->trace.count > 1)
        draw_graphs(scene, area);
    else
        put_line(&area, ROLE_FAINT, "There are no samples of this job to draw.");
    if (!model->now.changes.count) {
        put_line(&list, ROLE_FAINT,
                 "No setting has been changed. Changes are marked on the graphs.");
    } else {
        for (struct grid grid = grid_begin(list, columns, order.count, scene->cursor);
             grid_next(&grid);)
            draw_change(scene, &grid, &model->now.changes.rows[order.rows[grid.row].index]);
    }
    if (order.count) {
        scene->ui->picked = order.rows[scene->cursor->selected].index;
        draw_details(model, pane, &model->now.changes.rows[scene->ui->picked]);
    }
    free(order.rows);
}
