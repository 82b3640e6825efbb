/* What mpit-run takes from a file. It is apart from assignments.c, so that ranks link that without
 * the readers of files. */
#include <limits.h>

#include "settings/assignments.h"
#include "settings/file.h"
#include "settings/hints.h"
#include "settings/library-names.h"
#include "util/base.h"

/* A bit for each library's family, and bit 0 for all other settings. */
static unsigned family_of(const struct file_setting *setting)
{
    const struct library_prefix *prefix = setting->written == WRITTEN_AS_MCA_OPTION
                                              ? library_prefixes
                                              : assignments_prefix_of(setting->name);
    return 1U << (prefix ? prefix->family : 0);
}

static bool counts(const struct file_setting *setting)
{
    return !setting->idle && !setting->shadowed_by;
}

/* The families that have just one branch, in a script that has a branch for some other too. Such a
 * branch is for whoever has that library. */
static unsigned families_with_a_branch(const struct settings_file *file)
{
    size_t branches[LIBRARY_FAMILIES] = {0}, first = 0;
    unsigned seen = 0, several = 0;
    bool differ = false;
    FOR_EACH (setting, file->settings) {
        unsigned family = family_of(setting);
        size_t *branch = &branches[__builtin_ctz(family)];
        if (!counts(setting) || !setting->branch || family == 1)
            continue;
        several |= *branch && *branch != setting->branch ? family : 0;
        differ |= first && first != setting->branch;
        first = *branch = setting->branch;
        seen |= family;
    }
    return differ && seen & (seen - 1) ? seen & ~several : 0;
}

struct import {
    const struct settings_file *file;
    unsigned by_branch;
    size_t launches[LIBRARY_FAMILIES]; /* that have settings of each family */
    struct tally {
        const struct file_setting *first;
        size_t launches, last_launch; /* that give it the first's value */
    } * tallies;                      /* a hash table, by name */
    size_t room;
};

static struct tally *tally_of(const struct import *import, const struct file_setting *setting)
{
    const char *key = settings_file_key(setting);
    size_t at = hash_text(0, key) % import->room;
    while (import->tallies[at].first && !same(settings_file_key(import->tallies[at].first), key))
        at = (at + 1) % import->room;
    return &import->tallies[at];
}

/* The rows of one launch lie together. */
static void count_launches(struct import *import)
{
    size_t last[LIBRARY_FAMILIES] = {0};
    FOR_EACH (setting, import->file->settings) {
        int family = __builtin_ctz(family_of(setting));
        if (!counts(setting))
            continue;
        struct tally *tally = tally_of(import, setting);
        import->launches[family] += setting->launch && setting->launch != last[family];
        last[family] = setting->launch ? setting->launch : last[family];
        tally->first = tally->first ? tally->first : setting;
        tally->launches += setting->launch != tally->last_launch &&
                           same(setting->value, tally->first->value) && !setting->expands;
        tally->last_launch = setting->launch;
    }
}

/* Finishes "NAME ...", or is NULL if the setting is taken. */
static const char *why_left_out(const struct import *import, const struct file_setting *setting)
{
    unsigned family = family_of(setting);
    if (setting->idle)
        return setting->idle;
    if (setting->expands)
        return "has a value that is known only when a shell runs it";
    if (setting->one_program)
        return "is for only one of the job's programs";
    if (setting->conditional && !(import->by_branch & family))
        return import->file->form < FORM_SCRIPT
                   ? "is in a section for certain hosts"
                   : "is set or used only on some paths through the script";
    if (setting->launch &&
        tally_of(import, setting)->launches < import->launches[__builtin_ctz(family)])
        return "is not the same for all jobs that the file starts";
    return NULL;
}

static void take_settings(struct report *report, const struct settings_file *file)
{
    struct import import = {file, families_with_a_branch(file),
                            .room = 2 * file->settings.count + 1};
    if (!(import.tallies = calloc(import.room, sizeof *import.tallies))) {
        report->failed = true;
        return;
    }
    count_launches(&import);
    FOR_EACH (setting, file->settings) {
        const struct file_setting *first =
            counts(setting) ? tally_of(&import, setting)->first : setting;
        const char *why = why_left_out(&import, setting);
        /* A branch may give another value to a setting that is taken. */
        bool is_rival = first && first != setting && why && setting->conditional &&
                        !same(setting->value, first->value) && !why_left_out(&import, first);
        if (setting->shadowed_by || (first != setting && !is_rival))
            continue;
        if (why)
            report_note(report, "skipped", "%s:%zu: %.200s%s%.200s %s, so it is left out",
                        file->path, setting->line, setting->name, is_rival ? "=" : "",
                        is_rival ? setting->value : "", why);
        else
            assignments_set(report, setting->name, strlen(setting->name), setting->value)
                ->previous = report_printf(report, "%s:%zu", file->path, setting->line);
    }
    free(import.tallies);
}

/* The library reads such a file by itself, once it is told where it is. */
static void take_hints(struct report *report, const char *path)
{
    char whole[PATH_MAX];
    assignments_set(report, hints_variable, strlen(hints_variable),
                    text_or(realpath(path, whole), path))
        ->previous = report_text(report, path);
}

static void take_file(struct report *report, const struct settings_file *file)
{
    FOR_EACH (remark, file->remarks) {
        const char *kind = remark->kind == REMARK_SKIPPED ? "skipped" : "refused";
        if (remark->line)
            report_note(report, kind, "%s:%zu: %s", file->path, remark->line, remark->text);
        else
            report_note(report, kind, "%s %s", file->path, remark->text);
    }
    if (file->form == FORM_HINTS)
        take_hints(report, file->path);
    else
        take_settings(report, file);
    if (file->others.size)
        report_note(report, "skipped", "%s: not settings that mpit knows, so left out: %s",
                    file->path, file->others.data);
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
