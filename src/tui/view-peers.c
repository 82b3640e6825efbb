/* Who talks to whom: a matrix of the bytes sent, and the pairs that sent most. */
#include <math.h>

#include "model/peers.h"
#include "tui/views.h"
#include "util/base.h"

enum { OWN_ORDER, BY_FROM, BY_TO, BY_BYTES };
enum { FIGURE_WIDTH = 11, LINES_AROUND = 3, GAP = 3, SHADES = 4, SHADE_STEP = 4 };

struct layout {
    int label, cell; /* widths */
};

/* In ASCII, the lightest shade would be the dot that stands for none. */
static void put_shade(struct area *line, enum role role, int shade, int width)
{
    const wchar_t *shades = line->canvas->utf8 ? L"░▒▓█" : L"-=*#";
    put_glyphs(line, role, (uint32_t)shades[shade], width);
}

static int shade_of(double bytes, double most)
{
    int shade = SHADES - 1;
    for (double least = most / SHADE_STEP; shade > 0 && bytes <= least; least /= SHADE_STEP)
        shade--;
    return shade;
}

static int label_width(const struct report *job)
{
    int width = (int)strlen(text_number(job->jobs.rows->ranks).s);
    for (size_t i = 0; i < job->peers.count; i += job->peers.count / 16 + 1)
        width = GREATER(width, (int)strnlen(text_or(job->peers.rows[i].from_host, ""), 12));
    return LESSER(width, 12) + 1;
}

static void draw_caption(struct area *area, const struct peer_matrix *matrix)
{
    struct area line = cut_top(area, 1);
    size_t each = matrix->each * (size_t)GREATER(matrix->hosts, 1);
    const char *unit = matrix->hosts ? "host" : "rank";
    put(&line, ROLE_HEADING, "BYTES SENT");
    put(&line, ROLE_FAINT, " point to point, from %s (left) to %s (top)", unit, unit);
    if (each > 1)
        put(&line, ROLE_FAINT, "; a cell is %zu by %zu", each, each);
}

static void draw_legend(struct area line, const struct peer_matrix *matrix)
{
    put(&line, ROLE_FAINT, "· none  up to");
    for (int shade = 0; shade < SHADES; shade++) {
        put_glyphs(&line, ROLE_PLAIN, ' ', 1);
        put_shade(&line, ROLE_ACCENT, shade, 2);
        put(&line, ROLE_FAINT, " %s ",
            text_bytes(matrix->most / pow(SHADE_STEP, SHADES - 1 - shade)).s);
    }
}

static void draw_column_labels(struct area line, const struct peer_matrix *matrix,
                               struct layout layout)
{
    int longest = (int)strnlen(peer_matrix_label(matrix, matrix->side - 1).s, 12), every = 1;
    while (layout.cell < FIGURE_WIDTH && every * layout.cell <= longest)
        every *= 2;
    cut_left(&line, layout.label);
    for (size_t to = 0; to < matrix->side; to += (size_t)every) {
        struct area cell = cut_left(&line, every * layout.cell);
        struct phrase label = peer_matrix_label(matrix, to);
        if (layout.cell == FIGURE_WIDTH)
            put_right(&cell, ROLE_FAINT, "%.10s", label.s);
        else if (cell.width >= longest)
            put(&cell, ROLE_FAINT, "%.12s", label.s);
    }
}

static void draw_cell(struct area cell, double bytes, double most, bool picked)
{
    enum role role = picked ? ROLE_WARNING : ROLE_ACCENT;
    if (cell.width == FIGURE_WIDTH)
        put_right(&cell, bytes > 0 ? role : ROLE_FAINT, "%s",
                  bytes > 0 ? text_bytes(bytes).s : "·");
    else if (bytes > 0)
        put_shade(&cell, role, shade_of(bytes, most), cell.width);
    else
        put_glyphs(&cell, ROLE_FAINT, L'·', 1);
}

/* Cuts the matrix off the top, and gives the area at its right. */
static struct area draw_cells(struct area *area, const struct peer_matrix *matrix,
                              struct layout layout, const struct peer *picked)
{
    size_t side = matrix->side;
    size_t picked_from = picked ? peer_matrix_place(matrix, picked->from) : side;
    size_t picked_to = picked ? peer_matrix_place(matrix, picked->to) : side;
    struct area rest = *area;
    cut_left(&rest, layout.label + (int)side * layout.cell);
    draw_column_labels(cut_top(area, 1), matrix, layout);
    for (size_t from = 0; from < side; from++) {
        struct area line = cut_top(area, 1), label = cut_left(&line, layout.label);
        put_right(&label, from == picked_from ? ROLE_WARNING : ROLE_FAINT, "%s ",
                  peer_matrix_label(matrix, from).s);
        for (size_t to = 0; to < side; to++)
            draw_cell(cut_left(&line, layout.cell), matrix->bytes[from * side + to], matrix->most,
                      from == picked_from && to == picked_to);
    }
    return rest;
}

static struct order sorted_pairs(const struct report *job, const struct cursor *cursor)
{
    struct order order = order_begin(job->peers.count);
    const char *search = cursor->search;
    bool is_rank = !search[strspn(search, "0123456789")] && job->peers.rows->hosts <= 0;
    FOR_EACH (peer, job->peers) {
        const double figures[MOST_COLUMNS + 1] = {
            [OWN_ORDER] = figure_of(peer->bytes),
            [BY_FROM] = -figure_of(peer->from),
            [BY_TO] = -figure_of(peer->to),
            [BY_BYTES] = figure_of(peer->bytes),
        };
        if (!*search || (is_rank ? same(search, peer_from(peer).s) || same(search, peer_to(peer).s)
                                 : search_finds(search, peer_from(peer).s) ||
                                       search_finds(search, peer_to(peer).s)))
            order_add(&order, (size_t)(peer - job->peers.rows), NULL, figures[cursor->sort]);
    }
    order_sort(&order, cursor->reversed);
    return order;
}

static void draw_pairs(const struct report *job, struct area area, const struct order *order,
                       struct cursor *cursor, int name_width)
{
    unsigned side = job->peers.rows->hosts > 0 ? LEFT : RIGHT;
    const struct column columns[] = {
        {"FROM", name_width, 0, side | SORTS},
        {"TO", name_width, 0, side | SORTS},
        {"BYTES", 10, 0, RIGHT | SORTS},
        {"OF ALL", 6, 2 * name_width + 19, RIGHT},
        {0},
    };
    double total = peers_total(job);
    area = cut_left(&area, 2 * name_width + 19);
    for (struct grid grid = grid_begin(area, columns, order->count, cursor); grid_next(&grid);) {
        const struct peer *peer = &job->peers.rows[order->rows[grid.row].index];
        grid_text(&grid, ROLE_PLAIN, peer_from(peer).s);
        grid_text(&grid, ROLE_PLAIN, peer_to(peer).s);
        grid_text(&grid, ROLE_PLAIN, text_bytes(figure_of(peer->bytes)).s);
        grid_text(&grid, ROLE_PLAIN, text_percent(figure_of(peer->bytes) / total).s);
    }
}

void draw_peers(const struct scene *scene, struct area area, struct cursor *cursor)
{
    const struct report *job = &scene->job;
    struct layout layout = {label_width(job), 2};
    int name_width = GREATER(layout.label - 1 + (job->peers.rows->hosts > 1 ? 4 : 0), 6);
    int list_width = 2 * name_width + 12 + GAP, room = area.width - layout.label;
    int side = LESSER(area.height - LINES_AROUND, (room - (room > 60 ? list_width : 0)) / 2);
    struct peer_matrix matrix = peer_matrix_make(job, (size_t)GREATER(side, 0));
    side = (int)matrix.side;
    if (side * FIGURE_WIDTH <= room &&
        (side * FIGURE_WIDTH + list_width <= room || side + LINES_AROUND + 5 <= area.height))
        layout.cell = FIGURE_WIDTH;

    struct order order = sorted_pairs(job, cursor ? cursor : &(struct cursor){0});
    const struct peer *picked = NULL;
    if (cursor && order.count)
        picked = &job->peers.rows[order.rows[LESSER(cursor->selected, order.count - 1)].index];
    struct area list = area;
    if (side) {
        draw_caption(&area, &matrix);
        if (layout.cell < FIGURE_WIDTH)
            draw_legend(cut_top(&area, 1), &matrix);
        list = draw_cells(&area, &matrix, layout, picked);
        cut_top(&area, 1);
        list = list.width < list_width ? area : list;
        cut_left(&list, list.x > area.x ? GAP : 0);
    }
    if (cursor || layout.cell < FIGURE_WIDTH || matrix.each > 1)
        draw_pairs(job, cursor ? list : cut_top(&list, side + 1), &order, cursor, name_width);
    free(order.rows);
    peer_matrix_free(&matrix);
}

void view_peers(const struct scene *scene, struct area area)
{
    if (scene->in_past)
        put_line(&area, ROLE_WARNING, "Peers have no history: these are their latest figures.");
    if (scene->job.peers.count)
        draw_peers(scene, area, scene->cursor);
    else
        put_wrapped(&area, ROLE_FAINT, "%s",
                    why_empty(scene, PART_PEERS,
                              "No rank has been seen to send bytes to another, point to point. "
                              "Collectives are under Calls and Comms."));
}
