#include "core/assignments.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>

#include "core/base.h"
#include "core/encoding.h"

enum { LARGEST_FILE = 16 << 20, MOST_COMPLAINTS = 20, MOST_SETTINGS = 4096 };

#define BLANKS " \t"

static const char name_letters[] =
    "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_.-";

/* A later setting of a name replaces the earlier one, and moves to the end. */
static void add(struct report *report, const char *name, size_t length, const char *value)
{
    FOR_EACH (old, report->settings) {
        if (strncmp(old->name, name, length) == 0 && !old->name[length]) {
            size_t after = --report->settings.count - (size_t)(old - report->settings.rows);
            memmove(old, old + 1, after * sizeof *old);
            break;
        }
    }
    struct setting *setting = REPORT_ADD(report, settings);
    setting->name = report_printf(report, "%.*s", (int)length, name);
    setting->value = report_text(report, value);
}

void assignments_add(struct report *report, const char *word)
{
    size_t length = strspn(word, name_letters);
    if (length && word[length] == '=')
        add(report, word, length, word + length + 1);
    else
        report_note(report, "refused", "'%.80s' is not NAME=VALUE", word);
}

/* Each of the next three leaves *at after what it took. `ends` are the characters that end a
 * setting; a comment is allowed where they are those of a line. */
static bool take_quoted(const char **at, const char *ends, struct buffer *value)
{
    char quote = *(*at)++;
    for (; **at && !(*ends == '\n' && **at == '\n'); ++*at) {
        if (**at == quote && *++*at != quote)
            return true;
        buffer_add(value, *at, 1);
    }
    return false;
}

static void take_plain(const char **at, const char *ends, struct buffer *value)
{
    const char *start = *at, *end = start;
    for (; **at && !strchr(ends, **at); ++*at) {
        if (*ends == '\n' && **at == '#' && strchr(BLANKS, (*at)[-1]))
            break;
        end = strchr(BLANKS, **at) ? end : *at + 1;
    }
    buffer_add(value, start, (size_t)(end - start));
}

static bool at_end(const char *at, const char *ends)
{
    return strchr(ends, *at) || (*ends == '\n' && *at == '#');
}

/* Gives what is wrong with it, or NULL. */
static const char *take_setting(struct report *report, const char **at, const char *ends)
{
    if (starts_with(*at, "export ") || starts_with(*at, "export\t"))
        *at += strlen("export") + strspn(*at + strlen("export"), BLANKS);
    const char *name = *at, *fault = NULL;
    size_t length = strspn(name, name_letters);
    *at += length + strspn(name + length, BLANKS);
    if (!length || **at != '=')
        return "is not NAME=VALUE";
    *at += 1 + strspn(*at + 1, BLANKS);

    struct buffer value = {0};
    if (**at != '"' && **at != '\'')
        take_plain(at, ends, &value);
    else if (!take_quoted(at, ends, &value))
        fault = "has no closing quote";
    *at += strspn(*at, BLANKS);
    if (!fault && !at_end(*at, ends))
        fault = "has text after its closing quote";
    if (!fault)
        add(report, name, length, buffer_text(&value));
    buffer_free(&value);
    return fault;
}

static void parse(struct report *report, const char *text, const char *ends, const char *origin)
{
    size_t complaints = 0;
    for (size_t line = 1; *text; line++, text += *text != '\0') {
        const char *start = text += strspn(text, BLANKS);
        const char *fault = at_end(text, ends) ? NULL : take_setting(report, &text, ends);
        text += strcspn(text, ends);
        char where[24] = "";
        if (fault && *ends == '\n')
            snprintf(where, sizeof where, ":%zu", line);
        if (fault)
            report_note(report, "refused", "%s%s: '%.*s' %s", origin, where,
                        (int)LESSER(text - start, 80), start, fault);
        if ((fault && ++complaints == MOST_COMPLAINTS) || report->settings.count > MOST_SETTINGS) {
            report_note(report, "refused", "%s does not look like settings; the rest was not read",
                        origin);
            return;
        }
    }
}

void assignments_from_list(struct report *report, const char *list)
{
    parse(report, list, ";\n", "MPIT_SET");
}

void assignments_from_file(struct report *report, const char *path)
{
    struct buffer bytes = {0}, text = {0};
    if (buffer_read_file(&bytes, path, LARGEST_FILE) < 0)
        report_note(report, "refused", "cannot read %s: %s", path,
                    errno == EFBIG ? "a settings file may have 16 MB at most" : strerror(errno));
    else if (!encoding_to_lines(&text, bytes.data, bytes.size))
        report_note(report, "refused", "%s is not a text file", path);
    else
        parse(report, buffer_text(&text), "\n", path);
    report->failed |= text.failed;
    buffer_free(&bytes);
    buffer_free(&text);
}

void assignments_from_environment(struct report *report)
{
    struct stat file;
    const char *path = secure_getenv("MPIT_SETTINGS"), *list = secure_getenv("MPIT_SET");
    /* Every rank must read the same thing, and none may wait for a pipe's writer. */
    if (path && stat(path, &file) == 0 && !S_ISREG(file.st_mode))
        report_note(report, "refused", "MPIT_SETTINGS: %s is not a regular file", path);
    else if (path && *path)
        assignments_from_file(report, path);
    if (list)
        assignments_from_list(report, list);
}

void assignments_to_list(struct buffer *out, const struct report *report)
{
    FOR_EACH (setting, report->settings) {
        bool quoted = strpbrk(setting->value, ";\n'\"" BLANKS);
        buffer_printf(out, "%s%s=%s", out->size ? ";" : "", setting->name, quoted ? "\"" : "");
        for (const char *at = setting->value; *at; at++) {
            buffer_add(out, at, 1);
            buffer_add(out, at, *at == '"');
        }
        buffer_add(out, "\"", quoted);
    }
}
