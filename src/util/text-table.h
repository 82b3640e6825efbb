/* Lines of text with aligned tables, ready for a terminal: whatever goes in is made printable.
 * Commands print a sheet, and the dashboard draws one. Start it zeroed. */
#ifndef MPIT_UTIL_TEXT_TABLE_H
#define MPIT_UTIL_TEXT_TABLE_H

#include <stdio.h>

#include "util/buffer.h"

enum style { STYLE_PLAIN, STYLE_HEADING, STYLE_WARNING, STYLE_COUNT };

struct sheet {
    struct buffer lines; /* each is a style digit, its text and a NUL */
    struct buffer cells; /* of the table being built */
    const char *columns;
};

PRINTF_LIKE(3, 4) void sheet_line(struct sheet *sheet, enum style style, const char *format, ...);
void sheet_gap(struct sheet *sheet);

/* `columns` is the headings joined by '|'. One that starts with '>' is aligned right, and a table
 * whose headings are all empty has no heading line. Cells then fill it row by row. */
void sheet_table(struct sheet *sheet, const char *columns);
/* NULL is shown as "-". */
void sheet_cell(struct sheet *sheet, const char *text);
PRINTF_LIKE(2, 3) void sheet_cellf(struct sheet *sheet, const char *format, ...);
void sheet_end_table(struct sheet *sheet);

/* Steps through the lines; *at starts at 0. NULL after the last. */
const char *sheet_next(const struct sheet *sheet, size_t *at, enum style *style);
/* Prints it, with styles if the stream is a terminal and NO_COLOR is not set, and frees it. */
void sheet_print(struct sheet *sheet, FILE *stream);
void sheet_free(struct sheet *sheet);

bool colour_wanted(void);

#endif
