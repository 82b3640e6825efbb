#include "util/text-table.h"

#include <stdarg.h>
#include <stdlib.h>
#include <unistd.h>
#include <wchar.h>

#include "util/base.h"
#include "util/text.h"

enum { MOST_COLUMNS = 16 };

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

void sheet_line(struct sheet *sheet, enum style style, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    buffer_printf(&sheet->lines, "%d", style);
    add_printable(&sheet->lines, format, args);
    va_end(args);
}

void sheet_gap(struct sheet *sheet)
{
    sheet_line(sheet, STYLE_PLAIN, "%s", "");
}

void sheet_cellf(struct sheet *sheet, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    add_printable(&sheet->cells, format, args);
    va_end(args);
}

void sheet_cell(struct sheet *sheet, const char *text)
{
    sheet_cellf(sheet, "%s", text_or(text, "-"));
}

void sheet_table(struct sheet *sheet, const char *columns)
{
    sheet->columns = columns;
    for (const char *at = columns;; at++) {
        at += *at == '>';
        sheet_cellf(sheet, "%.*s", (int)strcspn(at, "|"), at);
        if (!*(at = strchrnul(at, '|')))
            break;
    }
}

static int width_of(const char *text)
{
    mbstate_t state = {0};
    int width = 0;
    for (size_t left = strlen(text), length; left; text += length, left -= length) {
        wchar_t character;
        length = mbrtowc(&character, text, left, &state);
        bool valid = length <= left; /* it is not, outside a UTF-8 locale */
        width += valid ? abs(wcwidth(character)) : (*text & 0xc0) != 0x80;
        length = valid ? length : 1;
    }
    return width;
}

void sheet_end_table(struct sheet *sheet)
{
    struct buffer *cells = &sheet->cells, line = {0};
    bool right[MOST_COLUMNS] = {false};
    int widths[MOST_COLUMNS] = {0};
    size_t columns = 1, cell = 0;
    for (const char *at = sheet->columns; *at && columns < MOST_COLUMNS; at++) {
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
            sheet_line(sheet, cell > columns ? STYLE_PLAIN : STYLE_HEADING, "%s",
                       buffer_text(&line));
        line.size = 0;
    }
    buffer_free(&line);
    buffer_free(cells);
}

const char *sheet_next(const struct sheet *sheet, size_t *at, enum style *style)
{
    if (*at >= sheet->lines.size)
        return NULL;
    const char *line = sheet->lines.data + *at;
    *at += strlen(line) + 1;
    *style = (enum style)(*line - '0');
    return line + 1;
}

bool colour_wanted(void)
{
    const char *off = getenv("NO_COLOR");
    return !(off && *off) && !same(getenv("TERM"), "dumb");
}

void sheet_print(struct sheet *sheet, FILE *stream)
{
    static const char *const codes[STYLE_COUNT] = {[STYLE_HEADING] = "1", [STYLE_WARNING] = "33"};
    bool styled = isatty(fileno(stream)) && colour_wanted();
    enum style style;
    size_t at = 0;
    for (const char *line; (line = sheet_next(sheet, &at, &style));) {
        if (styled && codes[style])
            fprintf(stream, "\033[%sm%s\033[0m\n", codes[style], line);
        else
            fprintf(stream, "%s\n", line);
    }
    sheet_free(sheet);
}

void sheet_free(struct sheet *sheet)
{
    buffer_free(&sheet->lines);
    buffer_free(&sheet->cells);
}
