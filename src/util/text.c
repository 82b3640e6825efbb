#include "util/text.h"

#include <ctype.h>
#include <iconv.h>
#include <inttypes.h>
#include <math.h>
#include <stdarg.h>
#include <stdio.h>

#include "util/base.h"

struct phrase phrase_of(const char *format, ...)
{
    struct phrase made;
    va_list args;
    va_start(args, format);
    vsnprintf(made.s, sizeof made.s, format, args);
    va_end(args);
    return made;
}

static struct phrase scaled(double figure, double step, const char *const units[static 6])
{
    if (!(figure >= 0))
        return phrase_of("-");
    size_t unit = 0;
    for (; figure >= 999.5 && unit < 5; unit++)
        figure /= step;
    return phrase_of("%.*f%s", unit && figure < 99.95, figure, units[unit]);
}

struct phrase text_number(int64_t number)
{
    return number < 0 ? phrase_of("-") : phrase_of("%" PRId64, number);
}

struct phrase text_count(double count)
{
    return scaled(count, 1000, (const char *[]){"", "k", "M", "G", "T", "P"});
}

struct phrase text_bytes(double bytes)
{
    return scaled(bytes, 1024, (const char *[]){" B", " KiB", " MiB", " GiB", " TiB", " PiB"});
}

struct phrase text_duration(double seconds)
{
    if (!(seconds >= 0 && seconds < 1e15))
        return phrase_of("-");
    int64_t whole = (int64_t)seconds;
    if (seconds == 0)
        return phrase_of("0 s");
    if (seconds < 1e-6)
        return phrase_of("%.0f ns", seconds * 1e9);
    if (seconds < 1e-3)
        return phrase_of("%.*f us", seconds < 1e-5, seconds * 1e6);
    if (seconds < 1)
        return phrase_of("%.*f ms", seconds < 1e-2, seconds * 1e3);
    if (seconds < 60)
        return phrase_of("%.1f s", seconds);
    if (seconds < 3600)
        return phrase_of("%" PRId64 " min %" PRId64 " s", whole / 60, whole % 60);
    if (seconds < 86400)
        return phrase_of("%" PRId64 " h %" PRId64 " min", whole / 3600, whole / 60 % 60);
    return phrase_of("%" PRId64 " d %" PRId64 " h", whole / 86400, whole / 3600 % 24);
}

struct phrase text_percent(double share)
{
    return share >= 0 ? phrase_of("%.0f%%", share * 100) : phrase_of("-");
}

struct phrase text_date(double since_1970)
{
    struct phrase made = phrase_of("-");
    struct tm parts;
    if (since_1970 >= 0 && since_1970 < 1e11 && localtime_r(&(time_t){(time_t)since_1970}, &parts))
        strftime(made.s, sizeof made.s, "%Y-%m-%d %H:%M:%S", &parts);
    return made;
}

void text_part_or_empty(char *to, size_t room, const char *text, size_t length)
{
    length = strnlen(text, length);
    length = length < room ? length : 0;
    memmove(to, text, length);
    to[length] = '\0';
}

void text_copy_or_empty(char *to, size_t room, const char *text)
{
    text_part_or_empty(to, room, text, room);
}

bool text_copy(char *to, size_t room, const char *text)
{
    bool fits = strnlen(text, room) < room;
    text_copy_or_empty(to, room, text);
    return fits;
}

void text_shorten(char *to, size_t room, const char *text)
{
    text_part_or_empty(to, room, text, room - 1);
}

bool text_in_list(const char *list, const char *item)
{
    while (list && item && *list) {
        size_t length = strcspn(list, ",");
        if (length == strlen(item) && memcmp(list, item, length) == 0)
            return true;
        list += length + (list[length] == ',');
    }
    return false;
}

static bool alike(char a, char b)
{
    return tolower((unsigned char)a) == tolower((unsigned char)b);
}

size_t text_distance(const char *a, const char *b)
{
    return text_distance_within(a, b, SIZE_MAX / 2);
}

size_t text_distance_within(const char *a, const char *b, size_t limit)
{
    enum { LONGEST = 128 };
    while (*a && alike(*a, *b))
        a++, b++;
    size_t rows[3][LONGEST + 1], height = strnlen(a, LONGEST), width = strnlen(b, LONGEST);
    if (height > width + limit || width > height + limit)
        return limit + 1;
    for (size_t j = 0; j <= width; j++)
        rows[0][j] = j;
    for (size_t i = 1; i <= height; i++) {
        size_t *row = rows[i % 3], *above = rows[(i + 2) % 3], *two_above = rows[(i + 1) % 3];
        size_t first = i > limit ? i - limit : 1, last = LESSER(width, i + limit), least = i;
        row[first - 1] = first > 1 ? limit + 1 : i;
        if (last < width)
            row[last + 1] = limit + 1;
        for (size_t j = first; j <= last; j++) {
            size_t replaced = above[j - 1] + !alike(a[i - 1], b[j - 1]);
            size_t shifted = LESSER(above[j], row[j - 1]) + 1;
            row[j] = LESSER(replaced, shifted);
            if (i > 1 && j > 1 && alike(a[i - 1], b[j - 2]) && alike(a[i - 2], b[j - 1]))
                row[j] = LESSER(row[j], two_above[j - 2] + 1);
            least = LESSER(least, row[j]);
        }
        if (least > limit)
            return limit + 1;
    }
    return rows[height % 3][width];
}

void text_ranges(struct buffer *out, const int64_t *numbers, size_t count)
{
    for (size_t first = 0, last = 0; first < count; first = ++last) {
        while (last + 1 < count && numbers[last + 1] == numbers[last] + 1)
            last++;
        buffer_printf(out, "%s%" PRId64, first ? "," : "", numbers[first]);
        if (last > first)
            buffer_printf(out, "-%" PRId64, numbers[last]);
    }
}

static bool is_control(wchar_t code)
{
    bool reorders = (code >= 0x202a && code <= 0x202e) || (code >= 0x2066 && code <= 0x2069);
    return code < 0x20 || (code >= 0x7f && code < 0xa0) || reorders;
}

/* Unlike mbrtowc(), iconv() does not depend on the locale, which in a rank is the program's. */
size_t text_character(const char *text, wchar_t *code)
{
    enum { LONGEST = 4, LAST_CODE = 0x10ffff };
    *code = (unsigned char)*text;
    if (*code < 0x80)
        return 1;
    iconv_t converter = iconv_open("WCHAR_T", "UTF-8");
    if ((intptr_t)converter == -1)
        return 0;
    char *rest = (char *)text;
    iconv(converter, &rest, &(size_t){strnlen(text, LONGEST)}, &(char *){(char *)code},
          &(size_t){sizeof *code});
    iconv_close(converter);
    return *code > LAST_CODE ? 0 : (size_t)(rest - text);
}

static void escape(struct buffer *out, const char *text, bool controls_too)
{
    buffer_add(out, "", 0);
    for (const char *at = text; *at;) {
        wchar_t code;
        size_t length = text_character(at, &code);
        if (length && !(controls_too && is_control(code))) {
            buffer_add(out, at, length);
            at += length;
        } else {
            buffer_printf(out, "\\x%02x", (unsigned char)*at++);
        }
    }
}

void text_utf8(struct buffer *out, const char *text)
{
    escape(out, text, false);
}

void text_printable(struct buffer *out, const char *text)
{
    escape(out, text, true);
}

void text_quoted(struct buffer *out, const char *text, char quote)
{
    buffer_add(out, &quote, 1);
    for (; *text; text++) {
        buffer_add(out, text, 1);
        buffer_add(out, text, *text == quote);
    }
    buffer_add(out, &quote, 1);
}

/* A spreadsheet runs a cell that starts like a formula, quoted or not, unless a ' comes first. */
void text_csv_cell(struct buffer *out, const char *text, const char *end)
{
    struct buffer cell = {0};
    const char *start = text + strspn(text, " \t\r\n");
    bool is_number = *text == '-' && text[1] && !text[1 + strspn(text + 1, "0123456789.")];
    buffer_add(&cell, "'", *start && strchr("=+-@", *start) && !is_number);
    text_utf8(&cell, text);
    if (strpbrk(text, ",;\" \t\r\n"))
        text_quoted(out, buffer_text(&cell), '"');
    else
        buffer_add(out, cell.data, cell.size);
    buffer_printf(out, "%s", end);
    out->failed |= cell.failed;
    buffer_free(&cell);
}

double text_read_age(const char *typed)
{
    static const char units[] = "smhdw";
    static const double seconds[] = {1, 60, 3600, 86400, 7 * 86400};
    size_t digits = strspn(typed, "0123456789");
    const char *unit = digits && typed[digits] ? strchr(units, typed[digits]) : NULL;
    return unit && !typed[digits + 1] ? strtod(typed, NULL) * seconds[unit - units] : NAN;
}
