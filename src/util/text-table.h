/* Lines of text with aligned tables, ready for a terminal: whatever goes in is made printable.
 * Commands print a text table, and the dashboard draws one. Start it zeroed. */
#ifndef MPIT_UTIL_TEXT_TABLE_H
#define MPIT_UTIL_TEXT_TABLE_H

#include <stdio.h>

#include "util/buffer.h"

enum style { STYLE_PLAIN, STYLE_HEADING, STYLE_WARNING, STYLE_COUNT };

struct text_table {
    struct buffer lines; /* each is a style digit, its text and a NUL */
    struct buffer cells; /* of the table being built */
    const char *columns;
};

PRINTF_LIKE(3, 4)
void text_table_line(struct text_table *table, enum style style, const char *format, ...);
/* Breaks the text at line breaks, and at spaces to fit `width`. `lead` goes before the first line,
 * and as many spaces before the others. */
void text_table_wrap(struct text_table *table, enum style style, const char *lead, const char *text,
                     int width);
void text_table_gap(struct text_table *table);

/* `columns` is the headings joined by '|'. One that starts with '>' is aligned right, and a table
 * whose headings are all empty has no heading line. Cells then fill it row by row. */
void text_table_columns(struct text_table *table, const char *columns);
/* NULL is shown as "-". */
void text_table_cell(struct text_table *table, const char *text);
PRINTF_LIKE(2, 3) void text_table_cellf(struct text_table *table, const char *format, ...);
void text_table_end_columns(struct text_table *table);

/* Steps through the lines; *at starts at 0. NULL after the last. */
const char *text_table_next(const struct text_table *table, size_t *at, enum style *style);
/* Prints it, with styles if the stream is a terminal and NO_COLOR is not set, and frees it. */
void text_table_print(struct text_table *table, FILE *stream);
void text_table_free(struct text_table *table);

bool colour_wanted(void);
/* The width to wrap text to: a terminal's, but at most 100. */
int text_width_for(FILE *stream);

#endif
