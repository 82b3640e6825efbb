#include "settings/assignments.h"

#include <stdlib.h>
#include <sys/stat.h>

#include "launch/recorded.h"
#include "settings/file.h"
#include "settings/library-names.h"
#include "util/base.h"
#include "util/text.h"

#define BLANKS " \t"
#define LIST_ENDS ";\n"

const struct library_prefix *assignments_prefix_of(const char *name)
{
    const struct library_prefix *prefix = library_prefixes;
    while (prefix->text && !starts_with(name, prefix->text))
        prefix++;
    return prefix->text ? prefix : NULL;
}

bool assignments_name_is_mpi(const char *name)
{
    const struct library_prefix *prefix = assignments_prefix_of(name);
    return prefix && !text_in_list(library_tool_names, name + strlen(prefix->text));
}

bool assignments_name_is_exported(const char *name)
{
    return recorded_unless_secret(name) && !assignments_prefix_of(name);
}

struct setting *assignments_set(struct report *report, const char *name, size_t length,
                                const char *value)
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
    return setting;
}

void assignments_add(struct report *report, const char *word)
{
    size_t length = strspn(word, SETTING_NAME_LETTERS);
    if (length && word[length] == '=')
        assignments_set(report, word, length, word + length + 1);
    else
        report_note(report, "refused", "'%.80s' is not NAME=VALUE", word);
}

/* Whether a comment starts here, given that a blank came before. */
static bool starts_comment(const char *at)
{
    return *at == '#' || (*at == '/' && at[1] && strchr("/*", at[1]) && strchr(BLANKS "\n", at[2]));
}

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

const char *assignments_take_value(const char **at, const char *ends, struct buffer *value)
{
    bool comments = *ends == '\n';
    *at += strspn(*at, BLANKS);
    if (**at == '"' || **at == '\'') {
        if (!take_quoted(at, ends, value))
            return "has no closing quote";
        *at += strspn(*at, BLANKS);
        return strchr(ends, **at) || (comments && starts_comment(*at))
                   ? NULL
                   : "has text after its closing quote";
    }
    const char *start = *at, *end = start;
    for (; **at && !strchr(ends, **at); ++*at) {
        if (comments && starts_comment(*at) && strchr(BLANKS, (*at)[-1]))
            break;
        end = strchr(BLANKS, **at) ? end : *at + 1;
    }
    buffer_add(value, start, (size_t)(end - start));
    return NULL;
}

/* Gives what is wrong with it, or NULL, and leaves *at after what it took. */
static const char *take_setting(struct report *report, const char **at)
{
    if (starts_with(*at, "export ") || starts_with(*at, "export\t"))
        *at += strlen("export") + strspn(*at + strlen("export"), BLANKS);
    const char *name = *at;
    size_t length = strspn(name, SETTING_NAME_LETTERS);
    *at += length + strspn(name + length, BLANKS);
    if (!length || **at != '=')
        return "is not NAME=VALUE";
    ++*at;

    struct buffer value = {0};
    const char *fault = assignments_take_value(at, LIST_ENDS, &value);
    if (!fault)
        assignments_set(report, name, length, buffer_text(&value));
    report->failed |= value.failed;
    buffer_free(&value);
    return fault;
}

void assignments_from_list(struct report *report, const char *list)
{
    for (size_t complaints = 0; *list; list += *list != '\0') {
        const char *start = list += strspn(list, BLANKS);
        const char *fault = strchr(LIST_ENDS, *list) ? NULL : take_setting(report, &list);
        list += strcspn(list, LIST_ENDS);
        if (fault)
            report_note(report, "refused", "MPIT_SET: '%.*s' %s", (int)LESSER(list - start, 80),
                        start, fault);
        if ((fault && ++complaints == MOST_COMPLAINTS) || report->settings.count > MOST_SETTINGS) {
            report_note(report, "refused",
                        "MPIT_SET does not look like settings; the rest was not read");
            return;
        }
    }
}

void assignments_from_environment(struct report *report,
                                  void (*from_file)(struct report *, const char *))
{
    struct stat file;
    const char *path = secure_getenv("MPIT_SETTINGS"), *list = secure_getenv("MPIT_SET");
    /* Every rank must read the same thing, and none may wait for a pipe's writer. */
    if (path && stat(path, &file) == 0 && !S_ISREG(file.st_mode))
        report_note(report, "refused", "MPIT_SETTINGS: %s is not a regular file", path);
    else if (path && *path)
        from_file(report, path);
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
