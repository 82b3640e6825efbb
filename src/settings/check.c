#include "settings/check.h"

#include <stdarg.h>
#include <stdio.h>

#include "util/base.h"

enum { STANDINGS = 4 * MOST_ROWS };

void check_turn_to(struct check *check, size_t line, const char *name)
{
    check->subject = NULL;
    if (!name || check->counts[0] + check->counts[1] + check->counts[2] >= STANDINGS / 2 ||
        (!check->standings && !(check->standings = calloc(STANDINGS, sizeof *check->standings))))
        return;
    uint64_t key = hash_text(hash_mix((uintptr_t)check->path, line), name) | 1;
    size_t at = key % STANDINGS;
    while (check->standings[at].key && check->standings[at].key != key)
        at = (at + 1) % STANDINGS;
    check->subject = &check->standings[at];
    check->counts[STANDS_FINE] += !check->subject->key;
    check->subject->key = key;
    check->subject->has_line = line > 0;
}

static void lower_standing(struct check *check, const char *kind)
{
    struct standing *subject = check->subject;
    unsigned now = same(kind, CHECK_UNCHECKED) ? STANDS_UNCHECKED : STANDS_FOUND;
    if (!subject || subject->worst >= now)
        return;
    check->counts[subject->worst]--;
    check->counts[subject->worst = now]++;
}

void check_add(struct check *check, size_t line, const char *kind, const char *format, ...)
{
    struct mpit_error made;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(made.text, sizeof made.text, format, arguments);
    va_end(arguments);

    if (line || (check->subject && !check->subject->has_line))
        lower_standing(check, kind);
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
    free(check->standings);
    report_free(&check->text);
}
