/* Each rank: its pace, its process, and the call that it is in. */
#include <math.h>
#include <stdio.h>

#include "client/placement.h"
#include "tui/views.h"
#include "util/base.h"

#define WORTH_TIMING 0.1 /* seconds in a call; a shorter one is over before it is seen */

enum { OWN_ORDER, BY_RANK, BY_HOST, BY_SHARE, BY_CALLS, BY_BYTES, BY_CPU, BY_MEMORY, BY_NOW };

static bool is_found(const struct scene *scene, const struct rank *rank, const char *search)
{
    if (!*search)
        return true;
    if (!search[strspn(search, "0123456789")])
        return starts_with(text_number(rank->rank).s, search);
    struct buffer text = {0};
    describe_activity(&text, &scene->job, rank, false);
    buffer_item(&text, " ", text_or(rank->host, ""));
    bool found = search_finds(search, buffer_text(&text));
    buffer_free(&text);
    return found;
}

static struct order sorted_ranks(const struct scene *scene, const struct cursor *cursor)
{
    struct order order = order_begin(scene->job.ranks.count);
    for (size_t i = 0; i < scene->job.ranks.count; i++) {
        const struct rank *rank = &scene->job.ranks.rows[i];
        const struct load *load = &scene->model->loads[i];
        const double figures[MOST_COLUMNS + 1] = {
            [BY_SHARE] = load->share,
            [BY_CALLS] = load->calls,
            [BY_BYTES] = load->bytes,
            [BY_CPU] = load->cpu,
            [BY_MEMORY] = figure_of(rank->memory),
            [BY_NOW] = rank->call_seconds,
        };
        if (is_found(scene, rank, cursor->search))
            order_add(&order, i, cursor->sort == BY_HOST ? rank->host : NULL,
                      figures[cursor->sort]);
    }
    order_sort(&order, cursor->reversed);
    return order;
}

/* The ranks that died or are stale, then those furthest from the mean. Picking a few needs no full
 * sort. */
static struct order outliers(const struct scene *scene, size_t wanted)
{
    struct order order = order_begin(wanted);
    double mean = balance_of(&scene->model->now, scene->model->loads).mean;
    for (size_t i = 0; order.room && i < scene->job.ranks.count; i++) {
        double share = scene->model->loads[i].share;
        double distance = share >= 0 ? fabs(share - mean) : -1;
        enum rank_state state = scene->job.ranks.rows[i].state;
        distance = state == RANK_DIED ? 3 : state == RANK_STALE ? 2 : distance;
        if (order.count == order.room && distance <= order.rows[order.count - 1].figure)
            continue;
        order.count -= order.count == order.room;
        order_add(&order, i, NULL, distance);
        order_sort(&order, false);
    }
    return order;
}

static void draw_activity(const struct scene *scene, struct area cell, const struct rank *rank)
{
    struct buffer text = {0};
    enum role role = rank->state == RANK_DIED          ? ROLE_BAD
                     : rank->state == RANK_STALE       ? ROLE_WARNING
                     : rank->call_seconds >= LONG_WAIT ? ROLE_WARNING
                     : rank->call                      ? ROLE_PLAIN
                                                       : ROLE_FAINT;
    describe_activity(&text, &scene->job, rank, true);
    if (rank->call_seconds >= WORTH_TIMING)
        put_right(&cell, role, " %s", text_duration(rank->call_seconds).s);
    /* A narrow column has better uses for four letters. */
    bool tight = cell.width < 34 && starts_with(buffer_text(&text), "MPI_");
    put(&cell, role, "%s", buffer_text(&text) + (tight ? 4 : 0));
    buffer_free(&text);
}

static void draw_rank(const struct scene *scene, struct grid *grid, size_t place)
{
    const struct rank *rank = &scene->job.ranks.rows[place];
    const struct load *load = &scene->model->loads[place];
    grid_text(grid, ROLE_STRONG, text_number(rank->rank).s);
    grid_text(grid, ROLE_PLAIN, rank->host);
    draw_share(grid_cell(grid), load->share, role_of_share(load->share));
    grid_text(grid, ROLE_PLAIN, text_count(load->calls).s);
    grid_text(grid, ROLE_PLAIN, text_bytes(load->bytes).s);
    grid_text(grid, ROLE_PLAIN, text_percent(load->cpu).s);
    grid_text(grid, ROLE_PLAIN, text_bytes(figure_of(rank->memory)).s);
    draw_activity(scene, grid_cell(grid), rank);
}

void draw_ranks(const struct scene *scene, struct area area, struct cursor *cursor)
{
    size_t count = scene->job.ranks.count, room = (size_t)GREATER(area.height - 1, 0);
    bool all = cursor || count <= room;
    struct order order =
        all ? sorted_ranks(scene, cursor ? cursor : &(struct cursor){0}) : outliers(scene, room);
    int host = 5, number = !all ? 7 : count > 1000 ? 6 : cursor ? 5 : 4;
    for (size_t i = 0; i < count; i += count / 16 + 1)
        host = GREATER(host, (int)strnlen(text_or(scene->job.ranks.rows[i].host, ""), 24));
    const struct column columns[] = {
        {all ? "RANK" : "OUTLIER", number, 0, RIGHT | SORTS},
        {"HOST", LESSER(host, area.width / 10), 64, SORTS},
        {"IN MPI",
         area.width >= 130             ? 25
         : area.width >= 96 || !cursor ? 15
                                       : 11,
         0, SORTS},
        {"CALLS/S", 8, 56, RIGHT | SORTS},
        {"BYTES/S", 9, cursor ? 100 : 76, RIGHT | SORTS},
        {"CPU", 5, cursor ? 72 : 104, RIGHT | SORTS},
        {"MEMORY", 9, cursor ? 76 : 104, RIGHT | SORTS},
        {"NOW", 0, 0, SORTS},
        {0},
    };
    for (struct grid grid = grid_begin(area, columns, order.count, cursor); grid_next(&grid);)
        draw_rank(scene, &grid, order.rows[grid.row].index);
    if (cursor && order.count)
        scene->ui->picked = order.rows[cursor->selected].index;
    free(order.rows);
}

static void put_heat(struct area *line, double share, int width)
{
    static const wchar_t shades[] = L"·░▒▓█";
    if (share >= 0)
        put_glyphs(line, role_of_share(share), (uint32_t)shades[LESSER((int)(share * 5), 4)],
                   width);
    else
        put_glyphs(line, ROLE_BAD, '?', width);
}

/* A cell for several ranks shows the one furthest from the mean, so that no late rank is lost. */
static double heat_of(const struct model *model, size_t first, size_t count, double mean)
{
    double heat = NAN;
    for (size_t i = first; i < LESSER(first + count, model->now.ranks.count); i++) {
        if (isnan(heat) || fabs(model->loads[i].share - mean) > fabs(heat - mean))
            heat = model->loads[i].share;
    }
    return heat;
}

void draw_heat_map(const struct scene *scene, struct area *area, int most_lines)
{
    size_t count = scene->job.ranks.count, across = (size_t)GREATER((area->width - 8) / 8 * 8, 8);
    size_t cells = across * (size_t)most_lines, each = (count + cells - 1) / cells;
    int width = (int)LESSER(GREATER(across / count, 1), 4);
    double mean = balance_of(&scene->model->now, scene->model->loads).mean;
    struct area line = cut_top(area, 1);
    put(&line, ROLE_HEADING, "  RANKS");
    put(&line, ROLE_FAINT, " in MPI 0%% ");
    for (int shade = 0; shade < 5; shade++)
        put_heat(&line, 0.1 + 0.2 * shade, 1);
    put(&line, ROLE_FAINT, " 100%%");
    if (each > 1)
        put(&line, ROLE_FAINT, "; each cell is the most unusual of %zu ranks", each);
    for (size_t first = 0; first < count && area->height;) {
        line = cut_top(area, 1);
        put(&line, ROLE_FAINT, "%7s ", text_number(scene->job.ranks.rows[first].rank).s);
        for (size_t x = 0; x < across && first < count; x++, first += each)
            put_heat(&line, heat_of(scene->model, first, each, mean), width);
    }
}

static void draw_details(const struct scene *scene, struct area area, size_t place)
{
    static const struct column columns[] = {
        {"SINCE THE START", 26, 0, LEFT},
        {"OF ITS TIME", 20, 0, LEFT},
        {"CALLS", 8, 0, RIGHT},
        {"BYTES", 10, 0, RIGHT},
        {0},
    };
    const struct rank *rank = &scene->job.ranks.rows[place];
    const struct load *load = &scene->model->loads[place];
    struct buffer text = {0};
    describe_activity(&text, &scene->job, rank, true);
    draw_rule(&area, "rank %s: process %s on %s", text_number(rank->rank).s,
              text_number(rank->pid).s, text_or(rank->host, "-"));
    put_line(&area, ROLE_PLAIN, "%s%s%s; %s calls/s, %s/s", buffer_text(&text),
             rank->call_seconds >= WORTH_TIMING ? " for " : "",
             rank->call_seconds >= WORTH_TIMING ? text_duration(rank->call_seconds).s : "",
             text_count(load->calls).s, text_bytes(load->bytes).s);
    buffer_free(&text);
    describe_rank_placement(&text, rank);
    if (text.size)
        put_line(&area, ROLE_PLAIN, "%s", text.data);
    buffer_free(&text);

    struct order order = order_begin(MOST_FUNCTIONS);
    FOR_EACH (call, scene->job.rank_calls) {
        if (call->rank == rank->rank)
            order_add(&order, (size_t)(call - scene->job.rank_calls.rows), NULL, call->seconds);
    }
    order_sort(&order, false);
    area.height *= order.count > 0;
    for (struct grid grid = grid_begin(area, columns, order.count, NULL); grid_next(&grid);) {
        const struct call *call = &scene->job.rank_calls.rows[order.rows[grid.row].index];
        grid_text(&grid, ROLE_PLAIN, call->name);
        draw_share(grid_cell(&grid), rank->seconds > 0 ? call->seconds / rank->seconds : NAN,
                   ROLE_ACCENT);
        grid_text(&grid, ROLE_PLAIN, text_count(figure_of(call->count)).s);
        grid_text(&grid, ROLE_PLAIN, text_bytes(figure_of(call->bytes)).s);
    }
    free(order.rows);
}

void view_ranks(const struct scene *scene, struct area area)
{
    size_t count = scene->job.ranks.count;
    if (scene->in_past)
        put_line(&area, ROLE_WARNING, "Ranks have no history: these are their latest figures.");
    int spare = area.height - (int)LESSER(count, 1000) - 2;
    struct area pane = cut_pane(&area, count > MOST_DETAILED ? 3 : GREATER(spare, area.height / 3));
    draw_ranks(scene, area, scene->cursor);
    if (scene->ui->picked != NOTHING_PICKED)
        draw_details(scene, pane, scene->ui->picked);
}
