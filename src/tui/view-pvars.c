/* The library's performance variables: their spread over the ranks, their rates and history. */
#include <math.h>
#include <stdio.h>

#include "model/comms.h"
#include "tui/views.h"
#include "util/base.h"

/* A variable on one object, or with no spread, one that has not been read. */
struct entry {
    const struct pvar *pvar;
    const struct spread *spread;
};

static void list_entries(const struct scene *scene, struct buffer *entries)
{
    for (int read = 1; read >= 0; read--) {
        FOR_EACH (pvar, scene->model->catalog.pvars) {
            bool any = false, found = search_finds(scene->cursor->search, pvar->name);
            FOR_EACH (spread, scene->model->pvars.spreads) {
                if (!found || !same(spread->name, pvar->name) || !same(spread->class, pvar->class))
                    continue;
                any = true;
                if (read)
                    buffer_add(entries, &(struct entry){pvar, spread}, sizeof(struct entry));
            }
            if (found && !any && !read)
                buffer_add(entries, &(struct entry){pvar, NULL}, sizeof(struct entry));
        }
    }
}

static struct phrase figure_text(double figure)
{
    struct phrase text = text_count(figure);
    if (isfinite(figure) && (figure < 0 || (figure < 100 && figure != floor(figure))))
        snprintf(text.s, sizeof text.s, "%.3g", figure);
    return text;
}

/* Fills in a value for each sample, newest last, and gives the spread at the time on show. */
static const struct spread *recall(const struct scene *scene, const struct spread *spread,
                                   double *values, int count)
{
    const struct report *history = &scene->model->pvar_history;
    const struct spread *then = scene->in_past ? NULL : spread;
    for (size_t i = history->pvar_samples.count; spread && i-- > 0 && (count || !then);) {
        const struct spread *sample = &history->pvar_samples.rows[i];
        if ((scene->in_past && sample->time > scene->to->time) ||
            !same(sample->name, spread->name) || !same(sample->object, spread->object) ||
            !same(sample->class, spread->class))
            continue;
        then = then ? then : sample;
        if (count)
            values[--count] = isfinite(spread->rate) ? sample->rate : sample->mean;
    }
    while (count)
        values[--count] = NAN;
    return then;
}

static void draw_recalled(const struct scene *scene, struct area area, const struct spread *spread)
{
    double values[MOST_POINTS];
    area = cut_left(&area, MOST_POINTS);
    recall(scene, spread, values, area.width);
    draw_graph(area, values, greatest(values, area.width), ROLE_ACCENT);
}

static void draw_entry(const struct scene *scene, struct grid *grid, struct entry entry)
{
    const struct spread *spread = recall(scene, entry.spread, NULL, 0);
    const struct spread unread = {.minimum = NAN, .mean = NAN, .maximum = NAN, .rate = NAN};
    const struct spread *figures = spread ? spread : &unread;
    grid_text(grid, spread ? ROLE_PLAIN : ROLE_FAINT, entry.pvar->name);
    grid_text(grid, ROLE_FAINT, entry.pvar->class);
    grid_text(grid, ROLE_PLAIN, figures->object ? comm_label(&scene->job, figures->object) : "");
    grid_text(grid, ROLE_PLAIN, figure_text(figures->minimum).s);
    grid_text(grid, ROLE_PLAIN, figure_text(figures->mean).s);
    grid_text(grid, ROLE_PLAIN, figure_text(figures->maximum).s);
    grid_text(grid, ROLE_PLAIN, figure_text(figures->rate).s);
    struct area cell = grid_cell(grid);
    double age = spread && !scene->in_past ? model_job(scene->model)->updated - spread->time : 0;
    if (!spread || !spread->running)
        put(&cell, ROLE_FAINT, "%s", spread ? "stopped" : "not read");
    else if (age > scene->ui->interval + 2)
        put(&cell, ROLE_WARNING, "%s old", text_duration(age).s);
    else
        draw_recalled(scene, cell, entry.spread);
}

static void draw_details(const struct scene *scene, struct area area, struct entry entry)
{
    draw_rule(&area, "%s (%s)", text_or(entry.pvar->name, "-"), text_or(entry.pvar->class, "-"));
    if (entry.spread && area.height >= 5) {
        struct area graph = cut_bottom(&area, area.height - 3), line = cut_bottom(&area, 1);
        put(&line, ROLE_FAINT, "%s, at each reading:",
            isfinite(entry.spread->rate) ? "all ranks' rate" : "the ranks' mean");
        draw_recalled(scene, graph, entry.spread);
    }
    if (entry.pvar->unusable)
        put_wrapped(&area, ROLE_WARNING, "never read: %s", entry.pvar->unusable);
    put_wrapped(&area, ROLE_PLAIN, "%s", text_or(entry.pvar->description, ""));
}

void view_pvars(const struct scene *scene, struct area area)
{
    const struct report *catalog = &scene->model->catalog;
    if (!catalog->pvars.count) {
        put_wrapped(&area, ROLE_FAINT, "%s",
                    catalog->jobs.count ? "This library offers no performance variables. The other "
                                          "views use mpit's own counters, and need none."
                                        : "Reading the variables…");
        return;
    }
    const struct column columns[] = {
        {"PERFORMANCE VARIABLE", 0, 0, LEFT},
        {"CLASS", 13, 120, LEFT},
        {"OF", area.width >= 100 ? 12 : 7, 60, LEFT},
        {"MIN", 7, 100, RIGHT},
        {"MEAN", 7, 0, RIGHT},
        {"MAX", 7, 50, RIGHT},
        {"TOTAL/S", 7, 0, RIGHT},
        {"HISTORY", GREATER(area.width / 4 - 10, 10), 70, LEFT},
        {0},
    };
    struct buffer list = {0};
    list_entries(scene, &list);
    const struct entry *entries = (const struct entry *)list.data;
    size_t count = list.size / sizeof *entries;
    struct area pane = cut_pane(&area, GREATER(area.height / 3, 7));
    for (struct grid grid = grid_begin(area, columns, count, scene->cursor);
         entries && grid_next(&grid);)
        draw_entry(scene, &grid, entries[grid.row]);
    if (entries && count) {
        scene->ui->picked = (size_t)(entries[scene->cursor->selected].pvar - catalog->pvars.rows);
        draw_details(scene, pane, entries[scene->cursor->selected]);
    }
    buffer_free(&list);
}
