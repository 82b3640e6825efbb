#include "tui/widgets.h"

#include <math.h>
#include <stdarg.h>
#include <stdio.h>

#include "util/base.h"
#include "util/text.h"

void draw_rule(struct area *area, const char *format, ...)
{
    char title[512];
    va_list args;
    va_start(args, format);
    vsnprintf(title, sizeof title, format, args);
    va_end(args);
    struct area line = cut_top(area, 1);
    put(&line, ROLE_FAINT, "── ");
    put(&line, ROLE_STRONG, "%s", title);
    put_glyphs(&line, ROLE_PLAIN, ' ', 1);
    put_glyphs(&line, ROLE_FAINT, L'─', line.width);
}

enum role role_of_share(double share)
{
    return share >= 0.8 ? ROLE_BAD : share >= 0.5 ? ROLE_WARNING : ROLE_GOOD;
}

void draw_share(struct area line, double share, enum role role)
{
    put_right(&line, ROLE_PLAIN, "%5s", text_percent(share).s);
    if (!(share >= 0))
        return;
    put_glyphs(&line, role, L'■', (int)lround(fmin(share, 1) * line.width));
    put_glyphs(&line, ROLE_FAINT, L'·', line.width);
}

void draw_graph(struct area area, const double *values, double top, enum role role)
{
    int steps = 8 * area.height;
    for (int below = steps - 8; area.height > 0; below -= 8) {
        struct area line = cut_top(&area, 1);
        for (int x = 0; x < LESSER(area.width, MOST_POINTS); x++) {
            double part = top > 0 && values[x] > 0 ? fmin(values[x] / top, 1) : 0;
            int level = values[x] >= 0 ? GREATER((int)lround(part * steps), 1) - below : 0;
            put_glyphs(&line, part > 0 ? role : ROLE_FAINT,
                       level > 0 ? (uint32_t)(L'▁' + LESSER(level, 8) - 1) : ' ', 1);
        }
    }
}

double figure_of(int64_t number)
{
    return number < 0 ? NAN : (double)number;
}

double greatest(const double *values, int count)
{
    double most = NAN;
    for (int i = 0; i < count; i++)
        most = fmax(most, values[i]);
    return most;
}

bool search_finds(const char *search, const char *text)
{
    while (*search) {
        char word[SEARCH_ROOM];
        size_t length = strcspn(search, " ");
        text_part_or_empty(word, sizeof word, search, length);
        if (!strcasestr(text_or(text, ""), word))
            return false;
        search += length + (search[length] == ' ');
    }
    return true;
}

static void fit_columns(struct grid *grid)
{
    int left = grid->area.width + 1, flexible = -1;
    for (int i = 0; grid->columns[i].title; i++) {
        if (grid->area.width < grid->columns[i].from)
            continue;
        grid->widths[i] = grid->columns[i].width;
        flexible = grid->widths[i] ? flexible : i;
        left -= grid->widths[i] + 1;
    }
    if (flexible >= 0)
        grid->widths[flexible] = GREATER(left, 8);
}

static void draw_titles(struct grid *grid)
{
    struct cursor none = {0}, *cursor = grid->cursor ? grid->cursor : &none;
    grid->line = cut_top(&grid->area, 1);
    cursor->sortable = 0;
    for (int i = 0; grid->columns[i].title; i++) {
        const struct column *column = &grid->columns[i];
        struct area cell = grid_cell(grid);
        const char *mark = cursor->sort != i + 1 ? "" : cursor->reversed ? "▲" : "▼";
        if (column->traits & SORTS && cell.width && grid->cursor) {
            cursor->sortable |= 1U << (i + 1);
            area_on_click(cell, (struct click){CLICK_COLUMN, (size_t)i + 1});
        }
        (column->traits & RIGHT ? put_right : put)(&cell, ROLE_HEADING, "%s%s", column->title,
                                                   mark);
    }
}

struct grid grid_begin(struct area area, const struct column *columns, size_t count,
                       struct cursor *cursor)
{
    struct grid grid = {.area = area, .columns = columns, .cursor = cursor, .count = count};
    fit_columns(&grid);
    draw_titles(&grid);
    if (cursor) {
        size_t page = (size_t)GREATER(grid.area.height, 1);
        cursor->count = count;
        cursor->page = (int)page;
        cursor->selected = LESSER(cursor->selected, GREATER(count, 1) - 1);
        cursor->top = LESSER(cursor->top, LESSER(cursor->selected, count - LESSER(count, page)));
        if (cursor->selected >= cursor->top + page)
            cursor->top = cursor->selected - page + 1;
        grid.next = cursor->top;
    }
    grid.line.height = 0;
    return grid;
}

bool grid_next(struct grid *grid)
{
    struct area line = grid->area;
    if (grid->cursor && grid->line.height && grid->row == grid->cursor->selected)
        area_invert((struct area){line.canvas, line.x, grid->line.y, line.width, 1});
    if (grid->next >= grid->count || !grid->area.height)
        return false;
    grid->row = grid->next++;
    grid->line = cut_top(&grid->area, 1);
    grid->column = 0;
    if (grid->cursor)
        area_on_click(grid->line, (struct click){CLICK_ROW, grid->row});
    return true;
}

struct area grid_cell(struct grid *grid)
{
    int width = grid->widths[grid->column++];
    struct area cell = cut_left(&grid->line, width);
    cut_left(&grid->line, width > 0);
    return cell;
}

void grid_text(struct grid *grid, enum role role, const char *text)
{
    bool right = grid->columns[grid->column].traits & RIGHT;
    struct area cell = grid_cell(grid);
    if (cell.width)
        (right ? put_right : put)(&cell, role, "%s", text_or(text, "-"));
}

struct order order_begin(size_t room)
{
    struct place *rows = calloc(room + 1, sizeof *rows);
    return (struct order){rows, 0, rows ? room : 0};
}

void order_add(struct order *order, size_t index, const char *text, double figure)
{
    if (order->count < order->room)
        order->rows[order->count++] = (struct place){index, text, figure};
}

static int compare_places(const void *a, const void *b, void *direction)
{
    const struct place *first = a, *second = b;
    int unknown = (!first->text && isnan(first->figure)) - (!second->text && isnan(second->figure));
    int sign = first->text && second->text ? strverscmp(first->text, second->text) : 0;
    if (unknown)
        return unknown;
    if (!sign)
        sign = (first->figure < second->figure) - (first->figure > second->figure);
    if (!sign)
        sign = (first->index > second->index) - (first->index < second->index);
    return *(bool *)direction ? -sign : sign;
}

void order_sort(struct order *order, bool reversed)
{
    for (size_t i = 1; i < order->count; i++) {
        if (compare_places(&order->rows[i - 1], &order->rows[i], &reversed) > 0) {
            qsort_r(order->rows, order->count, sizeof *order->rows, compare_places, &reversed);
            return;
        }
    }
}
