#include "replay/environment.h"

#include <unistd.h>

#include "launch/forward.h"
#include "launch/recorded.h"
#include "model/history.h"
#include "util/base.h"
#include "vars/job-settings.h"
#include "vars/source.h"
#include "vars/variable.h"

#define LETTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_"

static void forget(struct report *report, const char *name)
{
    size_t kept = 0;
    FOR_EACH (setting, report->settings) {
        if (!same(setting->name, name))
            report->settings.rows[kept++] = *setting;
    }
    report->settings.count = kept;
}

static void put(struct replay *replay, const char *name, const char *value)
{
    forget(&replay->variables, name);
    report_add_copy(&replay->variables, TABLE_settings,
                    &(struct setting){.name = name, .value = value});
    if (value) {
        setenv(name, value, 1);
        launcher_forward(name);
    } else {
        unsetenv(name);
    }
}

bool replay_has_restored(const struct replay *replay, const char *name)
{
    const struct variable *variable = variable_find(&replay->job, name);
    if (!variable || !same(variable->source, "environment") ||
        !same(replay->job.jobs.rows->library_text, replay->library.jobs.rows->library_text))
        return false;
    FOR_EACH (setting, replay->variables.settings) {
        if (setting->value &&
            job_variable_of(&replay->job, &replay->plugin, setting->name) == variable)
            return true;
    }
    return false;
}

void replay_edit_variable(struct replay *replay, const char *name, const char *value)
{
    const struct variable *variable = job_variable_of(&replay->library, &replay->plugin, name);
    if (variable) {
        forget(&replay->environment, variable->name);
        forget(&replay->launch, variable->name);
    }
    put(replay, name, value);
}

/* Other variables can name a program to run, a library to load or a file to write. */
static bool is_harmless(const struct env_variable *row)
{
    const struct variable_source *source = source_of_name(row->name);
    return ((source && source->soname) || name_fits(row->name, "OMP_*,*_NUM_THREADS")) &&
           recorded_name(row->name) &&
           !name_fits(row->name,
                      "*FILE*,*DIR*,*PATH*,*COMMAND*,*LIB*,*MODULE*,*DEST*,*LOCATION*") &&
           !row->value[strspn(row->value, LETTERS ",:.^+-{}()")];
}

/* The job was told to record it, and so its replay is too. */
static void record_too(struct replay *replay, const char *name)
{
    const char *listed = text_or(getenv("MPIT_RECORD"), "");
    if (!recorded_unless_secret(name))
        setenv("MPIT_RECORD",
               report_printf(&replay->variables, "%s%s%s", listed, *listed ? "," : "", name), 1);
}

struct restorer {
    struct replay *replay;
    struct plugin plugin; /* of the job */
    bool same_library;
    struct buffer untrusted, elsewhere, differing, added; /* names */
};

/* The plan carries the library's own variables too. On another library only it does, by name. */
static bool is_left_to_plan(const struct restorer *restorer, const char *name)
{
    const struct replay *replay = restorer->replay;
    const struct variable *variable = job_variable_of(&replay->job, &restorer->plugin, name);
    return variable && job_was_set(&restorer->plugin, variable) &&
           (!restorer->same_library || !replay->trusted);
}

/* It may then reach the same ranks again, as those of this host, so it is left as it is. */
static bool some_rank_had(const struct report *job, const char *name, const char *value)
{
    FOR_EACH (row, job->environment) {
        if (value && same(row->name, name) && same(row->value, value))
            return true;
    }
    return false;
}

static void restore(struct restorer *restorer, const struct env_variable *row)
{
    struct replay *replay = restorer->replay;
    const char *name = text_or(row->name, "");
    if (row->by_launcher || row != job_environment_row(&replay->job, name) || !*name ||
        name[strspn(name, LETTERS)] || name_fits(name, "MPIT_*,LD_PRELOAD"))
        return;
    if (!job_has_throughout(row)) {
        buffer_item(&restorer->differing, ", ", name);
        if (recorded_name(name) && !some_rank_had(&replay->job, name, getenv(name)))
            put(replay, name, NULL);
    } else if (is_left_to_plan(restorer, name)) {
        unsetenv(name);
    } else if (!restorer->same_library && recorded_is_for_tools(name)) {
        if (!same(getenv(name), row->value))
            buffer_item(&restorer->elsewhere, ", ", name);
    } else if (replay->trusted || is_harmless(row) || same(getenv(name), row->value)) {
        record_too(replay, name);
        put(replay, name, row->value);
    } else {
        buffer_item(&restorer->untrusted, ", ", name);
    }
}

/* Not a key, which no log has; nor what an allocation or another installation needs. */
static bool is_added_since(const struct restorer *restorer, const char *name, const char *value)
{
    const struct env_variable *row = job_environment_row(&restorer->replay->job, name);
    return recorded_name(name) && !recorded_is_secret(name, value) && !row &&
           !recorded_made_by_launcher(name) && !name_fits(name, "*_ALLOW_RUN_AS_ROOT*") &&
           (restorer->same_library || !recorded_is_for_tools(name));
}

static void unset_added(struct restorer *restorer)
{
    struct report added = {0};
    for (char **entry = environ; *entry; entry++) {
        const char *equals = strchr(*entry, '=');
        const char *name = report_printf(&added, "%.*s", (int)strcspn(*entry, "="), *entry);
        if (equals && is_added_since(restorer, name, equals + 1))
            REPORT_ADD(&added, settings)->name = name;
    }
    FOR_EACH (setting, added.settings) {
        buffer_item(&restorer->added, ", ", setting->name);
        put(restorer->replay, setting->name, NULL);
    }
    report_free(&added);
}

static void remark(struct replay *replay, const char *kind, const char *text, struct buffer *names)
{
    if (names->size)
        report_note(&replay->remarks, kind, "%s: %s", text, buffer_text(names));
    buffer_free(names);
}

void replay_restore_environment(struct replay *replay, const char *library)
{
    const struct job *job = replay->job.jobs.rows;
    struct restorer restorer = {.replay = replay,
                                .plugin = plugin_find(job->library_text),
                                .same_library = same(job->library_path, library)};
    if (!replay->job.software.count) {
        report_note(&replay->remarks, "replay",
                    "not restored: variables that MPI_T does not show, such as UCX's and OpenMP's, "
                    "nor builds, modules and binding; %s",
                    report_lacks(&replay->job, PART_CONTEXT)
                        ? "the log is of format 1, which has none of them"
                        : "the job did not record them");
        return;
    }
    /* A variable that the log had no room for would look as if it had been added since. */
    bool is_whole = true;
    FOR_EACH (note, replay->job.notes) {
        if (!same(note->kind, "environment"))
            continue;
        is_whole &= !strstr(text_or(note->text, ""), "too ");
        report_note(&replay->remarks, "drift", "not restored: %s", text_or(note->text, ""));
    }
    if (job->ranks_seen < job->ranks)
        report_note(&replay->remarks, "replay",
                    "only some of the job's ranks were watched; all get the variables of those");
    if (is_whole)
        unset_added(&restorer);
    FOR_EACH (row, replay->job.environment)
        restore(&restorer, row);
    remark(replay, "drift",
           "not restored unless the launch line sets them, because they differed between ranks",
           &restorer.differing);
    remark(replay, "drift", "not restored without --trust, because the log is not your own",
           &restorer.untrusted);
    remark(replay, "replay", "not restored, because they belong to the job's own installation",
           &restorer.elsewhere);
    remark(replay, "replay", "unset, because the job did not have them", &restorer.added);
}
