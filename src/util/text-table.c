#include "util/text-table.h"

#include <stdarg.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <unistd.h>
#include <wchar.h>

#include "util/base.h"
#include "util/text.h"

enum { MOST_COLUMNS = 16, WIDEST = 100 };

PRINTF_LIKE(2, 0) static void add_printable(struct buffer *out, const char *format, va_list args)
{
    char *text;
    if (vasprintf(&text, format, args) < 0) {
        out->failed = true;
        return;
    }
    text_printable(out, text);
    buffer_add(out, "", 1);
    free(text);
}

void text_table_line(struct text_table *table, enum style style, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    buffer_printf(&table->lines, "%d", style);
    add_printable(&table->lines, format, args);
    va_end(args);
}

void text_table_gap(struct text_table *table)
{
    text_table_line(table, STYLE_PLAIN, "%s", "");
}

void text_table_cellf(struct text_table *table, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    add_printable(&table->cells, format, args);
    va_end(args);
}

void text_table_cell(struct text_table *table, const char *text)
{
    text_table_cellf(table, "%s", text_or(text, "-"));
}

void text_table_columns(struct text_table *table, const char *columns)
{
    table->columns = columns;
    for (const char *at = columns;; at++) {
        at += *at == '>';
        text_table_cellf(table, "%.*s", (int)strcspn(at, "|"), at);
        if (!*(at = strchrnul(at, '|')))
            break;
    }
}

/* Outside a UTF-8 locale, wcwidth() gives -1 beyond ASCII, which counts as one column. */
static int width_of(const char *text)
{
    int width = 0;
    while (*text) {
        wchar_t code;
        size_t length = text_character(text, &code);
        width += abs(wcwidth(code));
        text += GREATER(length, 1);
    }
    return width;
}

void text_table_wrap(struct text_table *table, enum style style, const char *lead, const char *text,
                     int width)
{
    int indent = width_of(lead);
    size_t room = (size_t)GREATER(width - indent, 20);
    for (bool first = true; *text; first = false) {
        size_t length = strcspn(text, "\n");
        if (length > room) {
            const char *space = memrchr(text, ' ', room + 1);
            length = space ? (size_t)(space - text) : strcspn(text, " \n");
        }
        text_table_line(table, style, "%*s%.*s", first ? 0 : indent, first ? lead : "", (int)length,
                        text);
        text += length + !!text[length];
    }
}

void text_table_end_columns(struct text_table *table)
{
    struct buffer *cells = &table->cells, line = {0};
    bool right[MOST_COLUMNS] = {false};
    int widths[MOST_COLUMNS] = {0};
    size_t columns = 1, cell = 0;
    for (const char *at = table->columns; *at && columns < MOST_COLUMNS; at++) {
        right[columns - 1] |= *at == '>';
        columns += *at == '|';
    }
    for (size_t at = 0; at < cells->size; at += strlen(cells->data + at) + 1, cell++) {
        int width = width_of(cells->data + at);
        widths[cell % columns] = GREATER(widths[cell % columns], width);
    }
    cell = 0;
    for (size_t at = 0; at < cells->size; at += strlen(cells->data + at) + 1) {
        size_t column = cell++ % columns;
        int padding = widths[column] - width_of(cells->data + at);
        buffer_printf(&line, "%*s%s%*s", right[column] ? padding : 0, "", cells->data + at,
                      right[column] ? 2 : padding + 2, "");
        if (column < columns - 1)
            continue;
        while (line.size && line.data[line.size - 1] == ' ')
            line.data[--line.size] = '\0';
        if (line.size || cell > columns)
            text_table_line(table, cell > columns ? STYLE_PLAIN : STYLE_HEADING, "%s",
                            buffer_text(&line));
        line.size = 0;
    }
    buffer_free(&line);
    buffer_free(cells);
}

const char *text_table_next(const struct text_table *table, size_t *at, enum style *style)
{
    if (*at >= table->lines.size)
        return NULL;
    const char *line = table->lines.data + *at;
    *at += strlen(line) + 1;
    *style = (enum style)(*line - '0');
    return line + 1;
}

bool colour_wanted(void)
{
    const char *off = getenv("NO_COLOR");
    return !(off && *off) && !same(getenv("TERM"), "dumb");
}

int text_width_for(FILE *stream)
{
    struct winsize size;
    bool known = ioctl(fileno(stream), TIOCGWINSZ, &size) == 0 && size.ws_col;
    return known ? LESSER(size.ws_col, WIDEST) : WIDEST;
}

void text_table_print(struct text_table *table, FILE *stream)
{
    static const char *const codes[STYLE_COUNT] = {[STYLE_HEADING] = "1", [STYLE_WARNING] = "33"};
    bool styled = isatty(fileno(stream)) && colour_wanted();
    enum style style;
    size_t at = 0;
    for (const char *line; (line = text_table_next(table, &at, &style));) {
        if (styled && codes[style])
            fprintf(stream, "\033[%sm%s\033[0m\n", codes[style], line);
        else
            fprintf(stream, "%s\n", line);
    }
    text_table_free(table);
}

void text_table_free(struct text_table *table)
{
    buffer_free(&table->lines);
    buffer_free(&table->cells);
}
