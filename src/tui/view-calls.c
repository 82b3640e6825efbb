/* Each MPI function: its share of the time, its pace and the sizes of its messages. */
#include <math.h>

#include "tui/views.h"
#include "util/base.h"

enum { OWN_ORDER, BY_NAME, BY_SHARE, BY_RATE, BY_FLOW, BY_EACH, BY_CALLS, BY_BYTES, BY_TIME };
enum { MOST_CLASSES = 32 };

/* Over a few seconds at least, so that rows keep their places under the cursor. */
static struct pace pace_of(const struct scene *scene, const char *name)
{
    const struct trace *trace = &scene->model->trace;
    const struct moment *from = scene->from;
    if (scene->to && model_is_live(scene->model) && !scene->in_past)
        from = trace_at(trace, scene->to->time - LATELY);
    return trace_pace(trace, from, scene->to, name);
}

static struct order sorted_calls(const struct scene *scene, const struct cursor *cursor)
{
    const struct trace *trace = &scene->model->trace;
    struct order order = order_begin(scene->to ? trace->name_count : 0);
    for (size_t i = 0; i < order.room; i++) {
        const char *name = trace->names[i];
        struct pace pace = pace_of(scene, name);
        struct totals totals = trace_totals(trace, scene->to, name);
        const double figures[MOST_COLUMNS + 1] = {
            [OWN_ORDER] = fmax(pace.share, 0) + 1e-9 * log1p(totals.calls),
            [BY_SHARE] = pace.share,
            [BY_RATE] = pace.calls,
            [BY_FLOW] = pace.bytes,
            [BY_EACH] = pace.per_call,
            [BY_CALLS] = totals.calls,
            [BY_BYTES] = totals.bytes,
            [BY_TIME] = totals.seconds,
        };
        if ((totals.calls > 0 || totals.seconds > 0) && search_finds(cursor->search, name))
            order_add(&order, i, cursor->sort == BY_NAME ? name : NULL, figures[cursor->sort]);
    }
    order_sort(&order, cursor->reversed);
    return order;
}

void draw_calls(const struct scene *scene, struct area area, struct cursor *cursor)
{
    const struct trace *trace = &scene->model->trace;
    struct order order = sorted_calls(scene, cursor ? cursor : &(struct cursor){0});
    int wide = area.width >= 110;
    const struct column columns[] = {
        {"FUNCTION", wide ? 26 : 18, 0, SORTS},
        {"OF ALL TIME", area.width >= 130 ? 25 : 15, 0, SORTS},
        {"CALLS/S", 8, 44, RIGHT | SORTS},
        {"BYTES/S", 9, cursor ? 100 : 54, RIGHT | SORTS},
        {"EACH", 8, cursor ? 100 : 90, RIGHT | SORTS},
        {"CALLS", 7, 62, RIGHT | SORTS},
        {"BYTES", 10, 73, RIGHT | SORTS},
        {"TIME", 11, cursor ? 73 : 110, RIGHT | SORTS},
        {scene->printed ? "" : " CALLS/S OVER TIME", 0, 134, LEFT},
        {0},
    };
    for (struct grid grid = grid_begin(area, columns, order.count, cursor); grid_next(&grid);) {
        const char *name = trace->names[order.rows[grid.row].index];
        struct pace pace = pace_of(scene, name);
        struct totals totals = trace_totals(trace, scene->to, name);
        grid_text(&grid, ROLE_PLAIN, name);
        draw_share(grid_cell(&grid), pace.share, ROLE_ACCENT);
        grid_text(&grid, ROLE_PLAIN, text_count(pace.calls).s);
        grid_text(&grid, ROLE_PLAIN, text_bytes(pace.bytes).s);
        grid_text(&grid, ROLE_PLAIN, text_duration(pace.per_call).s);
        grid_text(&grid, ROLE_PLAIN, text_count(totals.calls).s);
        grid_text(&grid, ROLE_PLAIN, text_bytes(totals.bytes).s);
        grid_text(&grid, ROLE_PLAIN, text_duration(totals.seconds > 0 ? totals.seconds : NAN).s);
        struct area history = grid_cell(&grid);
        cut_left(&history, 1);
        draw_history(scene, history, MEASURE_CALLS, name);
    }
    if (cursor && order.count)
        scene->ui->picked = order.rows[cursor->selected].index;
    free(order.rows);
}

struct histogram {
    double starts[MOST_CLASSES], counts[MOST_CLASSES], total;
    int classes;
};

static struct histogram histogram_of(const struct report *job, const char *name)
{
    struct histogram histogram = {0};
    const char *at = NULL;
    FOR_EACH (call, job->calls)
        at = same(call->name, name) ? call->sizes : at;
    for (char *end; at && histogram.classes < MOST_CLASSES; at = *end == ',' ? end + 1 : NULL) {
        histogram.starts[histogram.classes] = (double)strtoull(at, &end, 10);
        if (*end != '=')
            break;
        histogram.counts[histogram.classes] = (double)strtoull(end + 1, &end, 10);
        histogram.total += histogram.counts[histogram.classes++];
    }
    return histogram;
}

/* With too little room, the rarest classes are left out. */
static void draw_histogram(struct area area, struct histogram *histogram)
{
    for (int shown = histogram->classes; shown > area.height; shown--) {
        int rarest = 0;
        for (int i = 0; i < histogram->classes; i++) {
            if (isnan(histogram->counts[rarest]) ||
                histogram->counts[i] < histogram->counts[rarest])
                rarest = i;
        }
        histogram->counts[rarest] = NAN;
    }
    for (int i = 0; i < histogram->classes; i++) {
        if (isnan(histogram->counts[i]))
            continue;
        struct area row = cut_top(&area, 1), line = cut_left(&row, 100);
        put(&line, ROLE_PLAIN, "%9s to %-9s ", text_bytes(histogram->starts[i]).s,
            text_bytes(fmax(histogram->starts[i], 1) * 4).s);
        put_right(&line, ROLE_FAINT, "%8s", text_count(histogram->counts[i]).s);
        draw_share(line, histogram->counts[i] / histogram->total, ROLE_ACCENT);
    }
}

void view_calls(const struct scene *scene, struct area area)
{
    const struct trace *trace = &scene->model->trace;
    int spare = area.height - (int)trace->name_count - 2;
    struct area pane = cut_pane(&area, GREATER(spare, GREATER(area.height * 3 / 5, 8)));
    draw_calls(scene, area, scene->cursor);
    if (scene->ui->picked == NOTHING_PICKED)
        return;
    const char *name = trace->names[scene->ui->picked];
    struct histogram histogram = histogram_of(&scene->job, name);
    struct pace pace = pace_of(scene, name);
    draw_rule(&pane, "%s: %s a call, %s/s", name, text_duration(pace.per_call).s,
              text_bytes(pace.bytes).s);
    put_line(&pane, ROLE_FAINT, "%s",
             histogram.classes ? "calls by message size, over the whole run" : "It moves no data.");
    int for_sites = (int)LESSER(scene->job.sites.count + 2, (size_t)pane.height * 2 / 3);
    draw_histogram(cut_top(&pane, LESSER(histogram.classes, pane.height - for_sites)), &histogram);
    cut_top(&pane, pane.height > 3);
    draw_sites(scene, pane, NULL, name);
}
