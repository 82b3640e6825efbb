#include "settings/check.h"

#include <stdarg.h>
#include <stdio.h>

#include "util/base.h"

void check_add(struct check *check, size_t line, const char *kind, const char *format, ...)
{
    struct mpit_error made;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(made.text, sizeof made.text, format, arguments);
    va_end(arguments);

    size_t place = check->count;
    for (size_t i = place; i && check->rows[i - 1].path == check->path; i--) {
        const struct problem *other = &check->rows[i - 1];
        if (other->line < line)
            break;
        if (other->line == line && same(other->text, made.text))
            return;
        place = other->line > line ? i - 1 : place;
    }
    if (check->count == check->room) {
        struct problem *rows = reallocarray(check->rows, 2 * check->room + 16, sizeof *rows);
        check->text.failed |= !rows;
        if (!rows)
            return;
        check->rows = rows;
        check->room = 2 * check->room + 16;
    }
    memmove(check->rows + place + 1, check->rows + place,
            (check->count++ - place) * sizeof *check->rows);
    check->rows[place] =
        (struct problem){check->path, line, kind, report_text(&check->text, made.text)};
}

void check_free(struct check *check)
{
    free(check->rows);
    report_free(&check->text);
}
