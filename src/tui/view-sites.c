/* The places in the program that call MPI. */
#include <math.h>

#include "client/describe.h"
#include "model/sites.h"
#include "tui/views.h"
#include "util/base.h"

enum { OWN_ORDER, BY_PLACE, BY_SYMBOL, BY_FUNCTION, BY_SHARE, BY_CALLS, BY_BYTES, BY_TIME };

static bool is_found(const struct site *site, const char *search)
{
    if (!*search)
        return true;
    struct buffer text = {0};
    buffer_printf(&text, "%s %s %s %s", site_place(site).s, text_or(site->file, ""),
                  text_or(site->symbol, ""), text_or(site->function, ""));
    bool found = search_finds(search, buffer_text(&text));
    buffer_free(&text);
    return found;
}

static struct order sorted_sites(const struct report *job, const struct cursor *cursor,
                                 const char *first)
{
    struct order order = order_begin(job->sites.count);
    FOR_EACH (site, job->sites) {
        const char *file = site->file ? basename(site->file) : site->object;
        const char *texts[MOST_COLUMNS + 1] = {
            [BY_PLACE] = file, [BY_SYMBOL] = site->symbol, [BY_FUNCTION] = site->function};
        const double figures[MOST_COLUMNS + 1] = {
            [OWN_ORDER] = same(site->function, first),
            [BY_PLACE] = file ? -figure_of(site->file ? site->line : site->offset) : NAN,
            [BY_SYMBOL] = site->symbol ? 0 : NAN,
            [BY_SHARE] = site->seconds,
            [BY_CALLS] = figure_of(site->count),
            [BY_BYTES] = figure_of(site->bytes),
            [BY_TIME] = site->seconds,
        };
        if (is_found(site, cursor->search))
            order_add(&order, (size_t)(site - job->sites.rows), texts[cursor->sort],
                      figures[cursor->sort]);
    }
    order_sort(&order, cursor->reversed);
    return order;
}

/* The three columns of names share what the figures leave, and none takes more than it needs. */
static void fit_names(const struct report *job, int room, int widths[3])
{
    widths[0] = 10, widths[1] = 3, widths[2] = 9;
    FOR_EACH (site, job->sites) {
        widths[0] = GREATER(widths[0], (int)strlen(site_place(site).s));
        widths[1] = GREATER(widths[1], (int)strlen(symbol_short(site->symbol).s));
        widths[2] = GREATER(widths[2], (int)strnlen(text_or(site->function, ""), 32));
    }
    widths[2] = LESSER(widths[2], GREATER(room / 3, 13));
    room -= widths[2];
    widths[0] = LESSER(widths[0], GREATER(room - widths[1], room * 2 / 3));
    widths[0] = GREATER(widths[0], 10);
    widths[1] = GREATER(LESSER(widths[1], room - widths[0]), 3);
}

void draw_sites(const struct scene *scene, struct area area, struct cursor *cursor,
                const char *first)
{
    const struct report *job = &scene->job;
    if (!job->sites.count) {
        put_line(&area, ROLE_FAINT, "Call sites: %s",
                 why_empty(scene, PART_SITES, "none has been seen."));
        return;
    }
    struct order order = sorted_sites(job, cursor ? cursor : &(struct cursor){0}, first);
    int names[3], share = area.width >= 130 ? 20 : 12;
    int figures = share + 1 + 8 + (area.width >= 96 ? 12 : 0) + (area.width >= 112 ? 12 : 0);
    fit_names(job, area.width - figures - 3, names);
    const struct column columns[] = {
        {"CALL SITE", names[0], 0, SORTS}, {"IN", names[1], 0, SORTS},
        {"FUNCTION", names[2], 0, SORTS},  {"OF ALL TIME", share, 0, SORTS},
        {"CALLS", 8, 0, RIGHT | SORTS},    {"BYTES", 11, 112, RIGHT | SORTS},
        {"TIME", 11, 96, RIGHT | SORTS},   {0},
    };
    double all = job_rank_seconds(job);
    for (struct grid grid = grid_begin(area, columns, order.count, cursor); grid_next(&grid);) {
        const struct site *site = &job->sites.rows[order.rows[grid.row].index];
        enum role role = !first || same(site->function, first) ? ROLE_PLAIN : ROLE_FAINT;
        grid_text(&grid, role == ROLE_PLAIN ? ROLE_STRONG : role, site_place(site).s);
        grid_text(&grid, role, symbol_short(site->symbol).s);
        grid_text(&grid, role, site->function);
        draw_share(grid_cell(&grid), site->seconds / all, role == ROLE_PLAIN ? ROLE_ACCENT : role);
        grid_text(&grid, role, text_count(figure_of(site->count)).s);
        grid_text(&grid, role, text_bytes(figure_of(site->bytes)).s);
        struct area time = grid_cell(&grid);
        put_right(&time, role, "%s%s", site->estimated ? "~" : "", text_duration(site->seconds).s);
    }
    if (cursor && order.count)
        scene->ui->picked = order.rows[cursor->selected].index;
    free(order.rows);
}

static void draw_details(struct area area, const struct site *site)
{
    const char *about = site->estimated ? "about " : "";
    draw_rule(&area, "%s at %s", text_or(site->function, "-"), site_place(site).s);
    put_line(&area, ROLE_PLAIN, "%s calls and %s in %s%s, over the whole run and all ranks",
             text_number(site->count).s, text_bytes(figure_of(site->bytes)).s, about,
             text_duration(site->seconds).s);
    if (!site->object) {
        put_line(&area, ROLE_FAINT, "These are the places that have no row of their own.");
        return;
    }
    put_line(&area, ROLE_PLAIN, "in %s", text_or(site->symbol, "a function whose name is unknown"));
    if (site->file)
        put_line(&area, ROLE_PLAIN, "%s:%s", site->file, text_number(site->line).s);
    else
        put_line(&area, ROLE_FAINT, "Its source line is unknown; that needs a build with -g.");
    put_line(&area, ROLE_FAINT, "%s", site->object);
    if (site->estimated)
        put_line(&area, ROLE_FAINT, "Not every call was timed, so the time may be off by %s.",
                 text_duration(site->seconds_error).s);
}

void view_sites(const struct scene *scene, struct area area)
{
    if (scene->in_past)
        put_line(&area, ROLE_WARNING,
                 "Call sites have no history: these are their latest figures.");
    struct area pane = cut_pane(&area, 6);
    draw_sites(scene, area, scene->cursor, NULL);
    if (scene->ui->picked != NOTHING_PICKED)
        draw_details(pane, &scene->job.sites.rows[scene->ui->picked]);
}
