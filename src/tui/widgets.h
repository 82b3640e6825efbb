/* What the views are made of: bars, graphs, and tables that scroll, sort and shed columns. */
#ifndef MPIT_TUI_WIDGETS_H
#define MPIT_TUI_WIDGETS_H

#include "tui/canvas.h"

enum { MOST_COLUMNS = 12, MOST_POINTS = 512, SEARCH_ROOM = 64 };

/* "── title ─────", cut off the top. */
PRINTF_LIKE(2, 3) void draw_rule(struct area *area, const char *format, ...);
/* The colour for a share of time in MPI. */
enum role role_of_share(double share);
/* A bar and its percentage, filling the line. An unknown share has no bar. */
void draw_share(struct area line, double share, enum role role);
/* One value for each column; NAN leaves a gap. `top` is the value that fills the height. */
void draw_graph(struct area area, const double *values, double top, enum role role);
/* NAN for what is unknown. */
double figure_of(int64_t number);
double greatest(const double *values, int count);

/* Where the user is in a table. Drawing brings it within bounds. */
struct cursor {
    size_t selected, top, count;
    int page;
    int sort; /* a column, from 1; 0 for the view's own order */
    bool reversed;
    unsigned sortable; /* a bit for each column on show that can be sorted by */
    char search[SEARCH_ROOM];
};

/* Whether each word of the search is in the text, in any case. */
bool search_finds(const char *search, const char *text);

enum { LEFT = 0, RIGHT = 1, SORTS = 2 };

struct column {
    const char *title; /* NULL ends a list */
    int width;         /* 0 for what the others leave */
    int from;          /* the least width of a table that has room for it */
    unsigned traits;
};

struct grid {
    struct area area, line;
    const struct column *columns;
    struct cursor *cursor;
    int widths[MOST_COLUMNS], column;
    size_t row, next, count;
};

/* With no cursor it shows the first rows, and none is selected. Use:
 *   for (struct grid grid = grid_begin(...); grid_next(&grid);) one call for each column */
struct grid grid_begin(struct area area, const struct column *columns, size_t count,
                       struct cursor *cursor);
bool grid_next(struct grid *grid);
struct area grid_cell(struct grid *grid);
void grid_text(struct grid *grid, enum role role, const char *text);

/* Rows in the order shown: by text and then greatest figure, with what is unknown last. */
struct order {
    struct place {
        size_t index;
        const char *text;
        double figure;
    } * rows; /* the caller frees it */
    size_t count, room;
};

struct order order_begin(size_t room);
void order_add(struct order *order, size_t index, const char *text, double figure);
void order_sort(struct order *order, bool reversed);

#endif
