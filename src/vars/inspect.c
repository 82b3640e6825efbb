#include "vars/inspect.h"

#include "model/pack.h"
#include "util/base.h"
#include "util/spawn.h"
#include "vars/library-files.h"
#include "vars/variable.h"

/* Long, because a loaded file server can take this to hand over a library's components. */
enum { TIMEOUT_SECONDS = 120, LARGEST_LISTING = 64 << 20 };

static int ask(struct buffer *answer, const char *verb, const char *path,
               const char *const *changes, struct mpit_error *err)
{
    char helper[PATH_MAX];
    struct buffer argv = {0};
    if (path_in_tree(helper, "lib/mpit/inspect", err) < 0)
        return -1;
    buffer_add(&argv, (const char *[]){helper, verb, path}, 3 * sizeof(char *));
    for (; changes && *changes; changes++)
        buffer_add(&argv, changes, sizeof *changes);
    buffer_add(&argv, &(char *){NULL}, sizeof(char *));
    struct child child = {.argv = (const char **)(void *)argv.data,
                          .detached = true,
                          .captured = true,
                          .seconds = TIMEOUT_SECONDS};
    int status = argv.failed ? FAIL(err, "out of memory") : spawn_start(&child, err);
    if (status == 0 && !spawn_finish(&child))
        status = FAIL(err, "%s did not list its variables in %d s", path, TIMEOUT_SECONDS);
    *answer = child.output;
    buffer_free(&argv);
    return status;
}

static int take(struct report *report, const struct buffer *answer, const char *path,
                struct mpit_error *err)
{
    if (answer->failed || unpack_report(report, answer->data, answer->size, NULL) < 0 ||
        !answer->size)
        return FAIL(err, "%s crashed while it was being loaded or starting MPI_T", path);
    FOR_EACH (note, report->notes) {
        if (same(note->kind, "error"))
            return FAIL(err, "%s", note->text);
    }
    return report->jobs.count ? 0 : FAIL(err, "%s did not say what it is", path);
}

int inspect_source(struct report *report, const char *role, const char *path,
                   const char *const *words, struct mpit_error *err)
{
    struct buffer answer = {0};
    int status = ask(&answer, role, path, words, err) < 0 ? -1 : take(report, &answer, path, err);
    buffer_free(&answer);
    return status;
}

int inspect_library(struct report *report, const char *path, const char *const *changes,
                    struct mpit_error *err)
{
    return inspect_source(report, "list", path, changes, err);
}

void inspect_settings(struct report *report, const char *path)
{
    char real[PATH_MAX];
    struct buffer answer = {0};
    struct mpit_error err = {"the process that reads it gave no answer"};
    /* A name such as /dev/stdin would mean something else to another process. */
    if ((starts_with(path, "/dev/") || starts_with(path, "/proc/")) && realpath(path, real))
        path = real;
    if (ask(&answer, "settings", path, NULL, &err) < 0 || take(report, &answer, path, NULL) < 0) {
        report_free(report);
        report_note(report, "refused", "%s was not read: %s", path, err.text);
    }
    buffer_free(&answer);
}

static void load_defaults(struct report *defaults, const struct plugin *plugin,
                          const struct job *job, bool may_run)
{
    char path[PATH_MAX];
    struct buffer listing = {0};
    bool has_path = library_file_path(path, plugin, job, "defaults", NULL) == 0;
    if (!has_path || buffer_read_file(&listing, path, LARGEST_LISTING) < 0 ||
        take(defaults, &listing, path, NULL) < 0) {
        buffer_free(&listing);
        report_free(defaults);
        if (!may_run || ask(&listing, "defaults", job->library_path, NULL, NULL) < 0 ||
            take(defaults, &listing, job->library_path, NULL) < 0)
            report_free(defaults);
        else if (has_path)
            library_file_write(path, &listing, NULL);
    }
    buffer_free(&listing);
}

void inspect_defaults(struct report *report, const struct plugin *plugin, bool may_run)
{
    struct report defaults = {0};
    const struct job *job = report->jobs.rows;
    if (!job || !job->library_path)
        return;
    load_defaults(&defaults, plugin, job, may_run);
    /* The library at that path may have been replaced since the job ran. */
    if (defaults.jobs.count && same(defaults.jobs.rows->library_text, job->library_text)) {
        FOR_EACH (variable, report->variables) {
            const struct variable *plain = variable_find(&defaults, variable->name);
            if (!plain || !plain->value || same(plain->value, variable->default_value) ||
                (plain->source && !same(plain->source, "default")))
                continue;
            variable->default_value = report_text(report, plain->value);
            if (same(variable->source, "default") && variable->value)
                variable->source = "library";
        }
    }
    report_free(&defaults);
}
