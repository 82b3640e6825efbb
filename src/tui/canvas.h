/* A frame as a grid of cells. Views draw on it, and the screen or a pipe shows it. Whatever text
 * goes in is made printable, and nothing can be drawn outside the area that it was meant for. */
#ifndef MPIT_TUI_CANVAS_H
#define MPIT_TUI_CANVAS_H

#include <stdint.h>

#include "util/buffer.h"

enum role {
    ROLE_PLAIN,
    ROLE_FAINT,
    ROLE_STRONG,
    ROLE_ACCENT,
    ROLE_HEADING,
    ROLE_GOOD,
    ROLE_WARNING,
    ROLE_BAD,
    ROLE_COUNT
};

struct cell {
    uint32_t code; /* 0 in the second half of a wide character */
    uint8_t role;
    bool inverse;
};

/* What a click does: press a key, select a row, or sort by a column. */
struct click {
    enum { CLICK_NOTHING, CLICK_KEY, CLICK_ROW, CLICK_COLUMN } kind;
    size_t value;
};

struct canvas {
    int width, height;
    bool utf8; /* otherwise each glyph is replaced by an ASCII one */
    struct cell *cells;
    struct buffer targets;
};

/* Layout is done by cutting pieces off an area. A piece that does not fit is smaller, or empty. */
struct area {
    struct canvas *canvas;
    int x, y, width, height;
};

/* Blanks the canvas and gives all of it, which is nothing if memory has run out. */
struct area canvas_begin(struct canvas *canvas, int width, int height);
void canvas_free(struct canvas *canvas);
/* Adds one row as UTF-8, without its trailing blanks. */
void canvas_row_text(const struct canvas *canvas, int y, struct buffer *out);
struct click canvas_click(const struct canvas *canvas, int x, int y);

struct area cut_top(struct area *area, int height);
struct area cut_bottom(struct area *area, int height);
struct area cut_left(struct area *area, int width);
struct area cut_right(struct area *area, int width);

/* These write on the area's first row, and cut off what they used. Text too long ends in "…". */
PRINTF_LIKE(3, 4) void put(struct area *line, enum role role, const char *format, ...);
PRINTF_LIKE(3, 4) void put_right(struct area *line, enum role role, const char *format, ...);
void put_glyphs(struct area *line, enum role role, uint32_t code, int count);
/* These cut whole rows off the top: one, or as many as the words need. */
PRINTF_LIKE(3, 4) void put_line(struct area *area, enum role role, const char *format, ...);
PRINTF_LIKE(3, 4) void put_wrapped(struct area *area, enum role role, const char *format, ...);

void area_clear(struct area area);
void area_invert(struct area area);
/* The last one added wins. */
void area_on_click(struct area area, struct click click);

#endif
