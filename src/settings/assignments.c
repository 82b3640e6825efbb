#include "settings/assignments.h"

#include <stdlib.h>
#include <sys/stat.h>

#include "settings/file.h"
#include "util/base.h"

#define BLANKS " \t"
#define LIST_ENDS ";\n"

/* A later setting of a name replaces the earlier one, and moves to the end. */
static struct setting *add(struct report *report, const char *name, size_t length,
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
        add(report, word, length, word + length + 1);
    else
        report_note(report, "refused", "'%.80s' is not NAME=VALUE", word);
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
    const char *fault = settings_take_value(at, LIST_ENDS, &value);
    if (!fault)
        add(report, name, length, buffer_text(&value));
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

static void take_file(struct report *report, const struct settings_file *file)
{
    bool varies = false;
    FOR_EACH (remark, file->remarks) {
        const char *kind = remark->kind == REMARK_SKIPPED ? "skipped" : "refused";
        varies |= remark->kind == REMARK_VARIES;
        if (remark->line)
            report_note(report, kind, "%s:%zu: %s", file->path, remark->line, remark->text);
        else
            report_note(report, kind, "%s %s", file->path, remark->text);
    }
    FOR_EACH (setting, file->settings) {
        if (setting->idle)
            report_note(report, "skipped", "%s:%zu: %s %s, so it is left out", file->path,
                        setting->line, setting->name, setting->idle);
        else if (!setting->shadowed_by && !setting->expands && !setting->conditional && !varies)
            add(report, setting->name, strlen(setting->name), setting->value)->previous =
                report_printf(report, "%s:%zu", file->path, setting->line);
    }
    if (file->others.size)
        report_note(report, "skipped", "%s: not settings of MPI, so left out: %s", file->path,
                    file->others.data);
    report->failed |= file->text.failed;
}

void assignments_from_file(struct report *report, const char *path)
{
    struct settings_file file = {.path = path};
    struct buffer bytes = {0};
    struct mpit_error err;
    if (settings_file_load(&bytes, path, &err) < 0) {
        report_note(report, "refused", "%s", err.text);
    } else {
        settings_file_parse(&file, buffer_text(&bytes), bytes.size);
        take_file(report, &file);
    }
    settings_file_free(&file);
    buffer_free(&bytes);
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
