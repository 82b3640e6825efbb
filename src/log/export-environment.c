/* The part of an export that MPI_T does not show: the job's other variables, and its launch. */
#include "launch/recorded.h"
#include "log/export-state.h"
#include "settings/assignments.h"
#include "util/base.h"
#include "vars/job-settings.h"

static bool is_covered(const struct final_state *state, const char *name)
{
    const struct variable *variable = job_variable_of(state->job, state->plugin, name);
    FOR_EACH (row, *state) {
        if (row->variable == variable)
            return true;
    }
    return false;
}

static void note_names(struct final_state *state, const char *text, struct buffer *names)
{
    if (names->size)
        report_note(&state->report, "note", "left out, %s: %s", text, names->data);
    buffer_free(names);
}

static const char *source_of(struct final_state *state, const struct env_variable *row)
{
    return row->use ? report_printf(&state->report, "environment (%s)", use_word(row->use))
                    : "environment";
}

void export_environment(struct buffer *out, const struct export_form *form,
                        struct final_state *state)
{
    struct buffer foreign = {0}, differing = {0}, homeless = {0}, paths = {0}, dead = {0};
    FOR_EACH (row, state->job->environment) {
        const char *name = text_or(row->name, "");
        if (row->by_launcher || row != job_environment_row(state->job, name) ||
            is_covered(state, name))
            continue;
        bool is_own = plugin_without_prefix(state->plugin, name) != name;
        struct buffer *left_out =
            !job_has_throughout(row)                                               ? &differing
            : !form->pair                                                          ? &homeless
            : !form->title                                                         ? NULL
            : recorded_is_for_tools(name)                                          ? &paths
            : assignments_name_is_mpi(name) && !is_own                             ? &foreign
            : state->guarded && row->use == USE_UNREAD && (is_own || row->nearest) ? &dead
                                                                                   : NULL;
        const char *why = left_out ? NULL
                          : export_is_name(name)
                              ? form->pair(out, name, row->value, source_of(state, row))
                              : "that is not a name";
        if (left_out)
            buffer_item(left_out, ", ", name);
        if (why)
            report_note(&state->report, "missing", "%s is left out: %s", name, why);
    }
    if (differing.size)
        report_note(&state->report, "missing", "left out, because they differed between ranks: %s",
                    differing.data);
    buffer_free(&differing);
    note_names(state, "because only --format env, mpit and csv can hold them", &homeless);
    note_names(state, "because they say where things are installed", &paths);
    note_names(state, "because they are for other MPI libraries", &foreign);
    note_names(state, "because they were never read, and mpit-run may refuse them", &dead);
    FOR_EACH (note, state->job->notes) {
        if (same(note->kind, "environment") && note->text)
            report_note(&state->report, "note", "%s", note->text);
    }
    if (report_lacks(state->job, PART_CONTEXT))
        report_note(&state->report, "note",
                    "the log is of format 1, so it lacks variables that MPI_T does not show, such "
                    "as UCX's and OpenMP's");
}

void export_context(struct buffer *out, struct final_state *state)
{
    const struct report *job = state->job;
    struct buffer modules = {0};
    if (job->jobs.rows->launcher)
        export_comment(out,
                       report_printf(&state->report, "launched as: %s", job->jobs.rows->launcher));
    FOR_EACH (row, job->software) {
        const char *name = text_or(row->name, "?"), *version = text_or(row->version, "");
        if (same(row->role, "module"))
            buffer_printf(&modules, " %s%s%s", name, *version ? "/" : "", version);
        else if (row->version && !same(row->role, "mpi"))
            export_comment(out, report_printf(&state->report, "with %s %s", name, version));
    }
    if (modules.size)
        export_comment(out, report_printf(&state->report, "with the modules:%s", modules.data));
    buffer_free(&modules);
}
