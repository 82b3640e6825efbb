/* Each communicator: its traffic, and the settings in force on it. */
#include <math.h>

#include "client/describe.h"
#include "model/comms.h"
#include "model/history.h"
#include "tui/views.h"
#include "util/base.h"

enum { OWN_ORDER, BY_NAME, BY_ID, BY_SIZE, BY_CALLS, BY_BYTES, BY_COLLECTIVES, BY_TIME, BY_SHARE };

/* As comm_label(), which would search the table again for each row. */
static const char *label_of(const struct comm *comm)
{
    return comm->name && !same(comm->id, "world") && !same(comm->id, "self") ? comm->name
                                                                             : comm->id;
}

static struct order sorted_comms(const struct scene *scene, const struct cursor *cursor)
{
    struct order order = order_begin(scene->job.comms.count);
    bool live = model_is_live(scene->model);
    FOR_EACH (comm, scene->job.comms) {
        const double figures[MOST_COLUMNS + 1] = {
            [OWN_ORDER] = same(comm->id, "world") ? INFINITY
                          : comm->freed && live
                              ? NAN
                              : fmax(comm->seconds, 0) + 1e-9 * log1p(figure_of(comm->calls)),
            [BY_SIZE] = figure_of(comm->size),
            [BY_CALLS] = figure_of(comm->calls),
            [BY_BYTES] = figure_of(comm->bytes),
            [BY_COLLECTIVES] = figure_of(comm->collectives),
            [BY_TIME] = comm->seconds,
            [BY_SHARE] = comm->seconds,
        };
        if ((comm->calls || !same(comm->id, "self")) &&
            (search_finds(cursor->search, comm->name) || search_finds(cursor->search, comm->id)))
            order_add(&order, (size_t)(comm - scene->job.comms.rows),
                      cursor->sort == BY_NAME ? label_of(comm) : NULL, figures[cursor->sort]);
    }
    order_sort(&order, cursor->reversed);
    return order;
}

static void draw_remarks(const struct scene *scene, struct area cell, const struct comm *comm)
{
    struct report in_force = {0};
    history_in_force(&scene->job, (struct history_scope){.comm = comm}, &in_force);
    if (comm->freed)
        put(&cell, ROLE_FAINT, "freed ");
    if (in_force.settings.count)
        put(&cell, ROLE_WARNING, "%zu changed ", in_force.settings.count);
    if (comm->unsuited > 0)
        put(&cell, ROLE_BAD, "%s unsuited", text_number(comm->unsuited).s);
    report_free(&in_force);
}

void draw_comms(const struct scene *scene, struct area area, struct cursor *cursor)
{
    struct order order = sorted_comms(scene, cursor ? cursor : &(struct cursor){0});
    const struct column columns[] = {
        {"COMMUNICATOR", area.width >= 134 ? 26 : 16, 0, SORTS},
        {"ID", 10, 114, LEFT},
        {"RANKS",
         area.width >= 142   ? 20
         : area.width >= 106 ? 10
                             : 8,
         0, SORTS},
        {"CALLS", 7, 0, RIGHT | SORTS},
        {"BYTES", 10, 58, RIGHT | SORTS},
        {"COLLECTIVES", 12, 93, RIGHT | SORTS},
        {"TIME", 11, 0, RIGHT | SORTS},
        {"OF ALL TIME", area.width >= 118 ? 14 : 11, 80, SORTS},
        {"", 0, 68, LEFT},
        {0},
    };
    double all = job_rank_seconds(&scene->job);
    for (struct grid grid = grid_begin(area, columns, order.count, cursor); grid_next(&grid);) {
        const struct comm *comm = &scene->job.comms.rows[order.rows[grid.row].index];
        grid_text(&grid, ROLE_PLAIN, label_of(comm));
        grid_text(&grid, ROLE_FAINT, comm->id);
        grid_text(&grid, ROLE_PLAIN, comm->members);
        grid_text(&grid, ROLE_PLAIN, text_count(figure_of(comm->calls)).s);
        grid_text(&grid, ROLE_PLAIN, text_bytes(figure_of(comm->bytes)).s);
        grid_text(&grid, ROLE_PLAIN, text_number(comm->collectives).s);
        grid_text(&grid, ROLE_PLAIN, text_duration(comm->seconds).s);
        draw_share(grid_cell(&grid), comm->seconds / all, ROLE_ACCENT);
        draw_remarks(scene, grid_cell(&grid), comm);
    }
    if (cursor && order.count)
        scene->ui->picked = order.rows[cursor->selected].index;
    free(order.rows);
}

static void draw_details(const struct scene *scene, struct area area, const struct comm *comm)
{
    struct report in_force = {0};
    history_in_force(&scene->job, (struct history_scope){.comm = comm}, &in_force);
    draw_rule(&area, "%s", text_or(label_of(comm), "-"));
    if (!comm->members)
        put_wrapped(&area, ROLE_PLAIN, "Calls on communicators that have no row of their own.");
    else
        put_line(&area, ROLE_PLAIN, "id %s%s%s; %s of world's ranks: %s", text_or(comm->id, "-"),
                 comm->made_by ? ", made by " : "", text_or(comm->made_by, ""),
                 text_number(comm->size).s, comm->members);
    if (comm->seconds >= 0)
        put_line(&area, ROLE_PLAIN, "%s in its calls, summed over its ranks; %s collectives",
                 text_duration(comm->seconds).s, text_number(comm->collectives).s);
    if (comm->owners)
        put_wrapped(&area, ROLE_PLAIN, "Collectives with no change are run by: %s", comm->owners);
    if (comm->unsuited > 0)
        put_wrapped(&area, ROLE_WARNING, "%s calls ran as before: a setting could not be used.",
                    text_number(comm->unsuited).s);
    if (in_force.settings.count)
        draw_settings(scene, area, &in_force);
    else if (comm->members)
        put_line(&area, ROLE_FAINT, "Its settings are as the job started with them%s.",
                 comm->switchable || comm->freed ? "" : ", and cannot be changed");
    report_free(&in_force);
}

void view_comms(const struct scene *scene, struct area area)
{
    if (scene->in_past)
        put_line(&area, ROLE_WARNING,
                 "The settings are those of that time; the counts are the latest.");
    int spare = area.height - (int)LESSER(scene->job.comms.count, 1000) - 2;
    struct area pane = cut_pane(&area, GREATER(spare, 7));
    draw_comms(scene, area, scene->cursor);
    if (scene->ui->picked != NOTHING_PICKED)
        draw_details(scene, pane, &scene->job.comms.rows[scene->ui->picked]);
}
