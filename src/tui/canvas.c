#include "tui/canvas.h"

#include <stdarg.h>
#include <stdio.h>
#include <wchar.h>

#include "util/base.h"
#include "util/encoding.h"
#include "util/text.h"

enum { LONGEST = 2048 };

struct target {
    struct area area;
    struct click click;
};

/* Text as characters that each take one or two columns. */
struct run {
    uint32_t codes[LONGEST];
    int count;
};

static uint32_t in_ascii(uint32_t code)
{
    static const wchar_t glyphs[] = L"…─│╭╮╰╯·▁▂▃▄▅▆▇█■░▒▓▲▼●┊›";
    static const char plain[] = "~-|++++._.,-=+*##.:+^v*:>";
    const wchar_t *found = wcschr(glyphs, (wchar_t)code);
    return code < 0x80 ? code : found ? (uint32_t)plain[found - glyphs] : '?';
}

static int width_of(uint32_t code)
{
    return code < 0x80 ? 1 : wcwidth((wchar_t)code);
}

static int columns(const uint32_t *codes, int count)
{
    int sum = 0;
    for (int i = 0; i < count; i++)
        sum += width_of(codes[i]);
    return sum;
}

PRINTF_LIKE(3, 0)
static void make_run(struct run *run, const struct canvas *canvas, const char *format, va_list args)
{
    char text[LONGEST];
    struct buffer safe = {0};
    vsnprintf(text, sizeof text, format, args);
    text_printable(&safe, text);
    run->count = 0;
    for (const char *at = buffer_text(&safe); *at && run->count < LONGEST;) {
        wchar_t character;
        size_t length = text_character(at, &character);
        uint32_t code = canvas->utf8 ? (uint32_t)character : in_ascii((uint32_t)character);
        at += GREATER(length, 1);
        if (width_of(code))
            run->codes[run->count++] = width_of(code) < 0 ? '?' : code;
    }
    buffer_free(&safe);
}

#define MAKE_RUN(run, area, format)                                                                \
    do {                                                                                           \
        va_list args;                                                                              \
        va_start(args, format);                                                                    \
        make_run(run, (area)->canvas, format, args);                                               \
        va_end(args);                                                                              \
    } while (0)

static struct cell *cell_at(const struct canvas *canvas, int x, int y)
{
    return &canvas->cells[(size_t)y * (size_t)canvas->width + (size_t)x];
}

/* Half of a wide character cannot stay behind. */
static void set_cell(const struct canvas *canvas, int x, int y, struct cell value)
{
    struct cell *cell = cell_at(canvas, x, y);
    if (!cell->code && x > 0)
        cell[-1].code = ' ';
    if (x + 1 < canvas->width && !cell[1].code)
        cell[1].code = ' ';
    *cell = value;
}

void put_glyphs(struct area *line, enum role role, uint32_t code, int count)
{
    code = line->canvas->utf8 ? code : in_ascii(code);
    int width = GREATER(width_of(code), 1);
    for (; count > 0 && line->height > 0 && line->width >= width; count--) {
        if (width == 2)
            set_cell(line->canvas, line->x + 1, line->y, (struct cell){' ', (uint8_t)role, false});
        set_cell(line->canvas, line->x, line->y, (struct cell){code, (uint8_t)role, false});
        if (width == 2)
            cell_at(line->canvas, line->x + 1, line->y)->code = 0;
        cut_left(line, width);
    }
}

static void put_codes(struct area *line, enum role role, const uint32_t *codes, int count)
{
    bool fits = columns(codes, count) <= line->width;
    for (int i = 0; i < count && (fits || width_of(codes[i]) < line->width); i++)
        put_glyphs(line, role, codes[i], 1);
    if (!fits) {
        put_glyphs(line, role, L'…', 1);
        cut_left(line, line->width);
    }
}

void put(struct area *line, enum role role, const char *format, ...)
{
    struct run run;
    MAKE_RUN(&run, line, format);
    put_codes(line, role, run.codes, run.count);
}

void put_right(struct area *line, enum role role, const char *format, ...)
{
    struct run run;
    MAKE_RUN(&run, line, format);
    struct area end = cut_right(line, columns(run.codes, run.count));
    put_codes(&end, role, run.codes, run.count);
}

void put_line(struct area *area, enum role role, const char *format, ...)
{
    struct run run;
    MAKE_RUN(&run, area, format);
    struct area line = cut_top(area, 1);
    put_codes(&line, role, run.codes, run.count);
}

void put_wrapped(struct area *area, enum role role, const char *format, ...)
{
    struct run run;
    MAKE_RUN(&run, area, format);
    for (int first = 0; first < run.count && area->height > 0;) {
        struct area line = cut_top(area, 1);
        int end = first, space = first;
        for (int used = 0; end < run.count && used <= line.width; end++) {
            used += width_of(run.codes[end]);
            space = run.codes[end] == ' ' ? end : space;
        }
        if (!area->height)
            end = run.count;
        else if (columns(run.codes + first, end - first) > line.width)
            end = space > first ? space : GREATER(end - 1, first + 1);
        put_codes(&line, role, run.codes + first, end - first);
        for (first = end; first < run.count && run.codes[first] == ' ';)
            first++;
    }
}

struct area canvas_begin(struct canvas *canvas, int width, int height)
{
    width = GREATER(width, 0);
    height = GREATER(height, 0);
    size_t count = (size_t)width * (size_t)height;
    free(canvas->cells);
    canvas->cells = calloc(count + 1, sizeof *canvas->cells);
    canvas->width = canvas->cells ? width : 0;
    canvas->height = canvas->cells ? height : 0;
    canvas->targets.size = 0;
    for (size_t i = 0; canvas->cells && i < count; i++)
        canvas->cells[i].code = ' ';
    return (struct area){canvas, 0, 0, canvas->width, canvas->height};
}

void canvas_free(struct canvas *canvas)
{
    free(canvas->cells);
    buffer_free(&canvas->targets);
    *canvas = (struct canvas){0};
}

void canvas_row_text(const struct canvas *canvas, int y, struct buffer *out)
{
    int end = canvas->width;
    while (end > 0 && cell_at(canvas, end - 1, y)->code == ' ')
        end--;
    struct buffer codes = {0};
    for (int x = 0; x < end; x++) {
        wchar_t code = (wchar_t)cell_at(canvas, x, y)->code;
        buffer_add(&codes, &code, code ? sizeof code : 0);
    }
    encoding_convert(out, "UTF-8", "WCHAR_T", buffer_text(&codes), codes.size);
    buffer_free(&codes);
}

struct click canvas_click(const struct canvas *canvas, int x, int y)
{
    const struct target *targets = (const struct target *)canvas->targets.data;
    for (size_t i = canvas->targets.size / sizeof *targets; i-- > 0;) {
        const struct area *area = &targets[i].area;
        if (x >= area->x && x < area->x + area->width && y >= area->y && y < area->y + area->height)
            return targets[i].click;
    }
    return (struct click){CLICK_NOTHING, 0};
}

static int within(int wanted, int most)
{
    return GREATER(LESSER(wanted, most), 0);
}

struct area cut_top(struct area *area, int height)
{
    struct area piece = *area;
    piece.height = within(height, area->height);
    area->y += piece.height;
    area->height -= piece.height;
    return piece;
}

struct area cut_bottom(struct area *area, int height)
{
    struct area piece = *area;
    *area = cut_top(&piece, area->height - within(height, area->height));
    return piece;
}

struct area cut_left(struct area *area, int width)
{
    struct area piece = *area;
    piece.width = within(width, area->width);
    area->x += piece.width;
    area->width -= piece.width;
    return piece;
}

struct area cut_right(struct area *area, int width)
{
    struct area piece = *area;
    *area = cut_left(&piece, area->width - within(width, area->width));
    return piece;
}

void area_clear(struct area area)
{
    while (area.height > 0) {
        struct area line = cut_top(&area, 1);
        put_glyphs(&line, ROLE_PLAIN, ' ', line.width);
    }
}

void area_invert(struct area area)
{
    for (int y = area.y; y < area.y + area.height; y++) {
        for (int x = area.x; x < area.x + area.width; x++)
            cell_at(area.canvas, x, y)->inverse = true;
    }
}

void area_on_click(struct area area, struct click click)
{
    buffer_add(&area.canvas->targets, &(struct target){area, click}, sizeof(struct target));
}
