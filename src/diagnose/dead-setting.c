/* dead-setting. Its fix only removes settings, which changes nothing. Bringing one to life could
 * slow the job or end it, so that is offered as a trial in which mpit-run checks the value. */
#include "diagnose/settings.h"
#include "launch/recorded.h"
#include "settings/library-names.h"
#include "util/base.h"
#include "vars/job-settings.h"
#include "vars/needs.h"
#include "vars/variable.h"

static bool is_librarys(const struct plugin *plugin, const char *name)
{
    return plugin_without_prefix(plugin, name) != name;
}

/* A script or a module that has settings for another MPI, and also for a third or for a layer that
 * is not in use, is written to serve whichever library is loaded. */
static bool is_for_many_libraries(const struct report *job, const struct plugin *plugin)
{
    const char *first = NULL;
    bool other_mpi = false, several = false;
    FOR_EACH (variable, job->environment) {
        const char *name = variable->name;
        if (!setting_is_users(variable) ||
            (variable->use != USE_UNREAD && variable->use != USE_UNUSED) ||
            is_librarys(plugin, name) || setting_is_seldom_used(name))
            continue;
        for (const struct library_prefix *each = library_prefixes; each->text; each++)
            other_mpi |= starts_with(name, each->text);
        first = text_or(first, name);
        several |= strncmp(first, name, strcspn(name, "_") + 1) != 0;
    }
    return other_mpi && several;
}

/* A job that stays on one host has no use for the site's choice of network, and one that still runs
 * may yet make the call that a setting is for. */
static bool may_rightly_be_unused(const struct report *job, const struct env_variable *variable)
{
    return recorded_names_a_place(variable->name) ||
           (job->jobs.rows->state == JOB_RUNNING && strstr(text_or(variable->why, ""), "call"));
}

static bool is_dead(const struct report *job, const struct env_variable *variable, bool expected)
{
    if (!setting_is_users(variable) || !variable->value)
        return false;
    if (variable->use == USE_UNREAD && variable->nearest)
        return true;
    if (expected || setting_is_seldom_used(variable->name))
        return false;
    return variable->use == USE_UNREAD ||
           (variable->use == USE_UNUSED && !may_rightly_be_unused(job, variable)) ||
           (variable->use == USE_UNKNOWN && variable->nearest);
}

static bool tells_of_dead_setting(const struct note *note)
{
    return note->text && text_in_list("dead,misspelt,refused", text_or(note->kind, "")) &&
           note_deadness(note) != MAYBE_DEAD;
}

/* A note of the library's own variable knows better why it is dead than a row of its name does. */
static bool has_note(const struct report *job, const struct plugin *plugin, const char *name)
{
    return report_deadness(job, name) == SURELY_DEAD ||
           report_deadness(job, plugin_without_prefix(plugin, name)) == SURELY_DEAD;
}

static void offer(struct report *job, struct buffer *trial, const char *name, const char *value)
{
    buffer_shell_word(trial, "-s");
    buffer_shell_word(trial, report_printf(job, "%s=%s", name, value));
}

static void tell_of_variable(struct report *job, const struct plugin *plugin, struct lines *lines,
                             struct buffer *trial, const struct env_variable *variable)
{
    char name[ENV_NAME_ROOM];
    const struct variable *present = NULL;
    if (variable->use == USE_UNREAD && is_librarys(plugin, variable->name) &&
        !variable_spelt(job, plugin, variable->name))
        variable_renamed(job, plugin, variable->name, &present);
    const char *meant =
        present && plugin_env_name(plugin, present, 0, name) ? name : variable->nearest;
    struct buffer *line = lines_next(lines, variable->ranks);
    remedy_add(job, KIND_DEAD_SETTING, REMEDY_UNSET, variable->name, NULL);
    if (meant && !job_environment_row(job, meant))
        offer(job, trial, meant, variable->value);
    if (!line)
        return;
    buffer_printf(line, "%s %s", variable->name,
                  variable->use == USE_UNUSED            ? "was read, but not used"
                  : variable->use == USE_UNKNOWN         ? "was not seen to be read"
                  : job->jobs.rows->state == JOB_RUNNING ? "has not been read"
                                                         : "was never read");
    if (meant)
        buffer_printf(line, ". Did you mean %s?", meant);
    else if (variable->why && !starts_with(variable->why, "nothing"))
        buffer_printf(line, ": %s.", variable->why);
    else
        buffer_printf(line, ".");
}

/* For a variable of the library that was read in vain. */
static void remove_dormant(struct report *job, const struct plugin *plugin, struct buffer *trial,
                           const char *name)
{
    struct needs needs = {0};
    const struct variable *variable = variable_find(job, name);
    if (!variable || !variable->value)
        return;
    FOR_EACH (row, job->environment) {
        if (setting_is_users(row) && job_variable_of(job, plugin, row->name) == variable)
            remedy_add(job, KIND_DEAD_SETTING, REMEDY_UNSET, row->name, NULL);
    }
    needs_of(&needs, job, plugin, variable, variable->value);
    for (const struct need *need = needs.rows; need < needs.rows + needs.count; need++) {
        if (need->strength != NEED_SOMETIMES && !same(need->variable->value, need->value) &&
            !strstr(buffer_text(trial), need->variable->name))
            offer(job, trial, need->variable->name, need->value);
    }
}

static void tell_of_note(struct report *job, const struct plugin *plugin, struct lines *lines,
                         struct buffer *trial, const struct note *note)
{
    char name[ENV_NAME_ROOM];
    text_part_or_empty(name, sizeof name, note->text, strcspn(note->text, " "));
    if (setting_has_remedy(job, KIND_DEAD_SETTING, name))
        return;
    for (const struct mpit_setting *ours = plugin->ops->for_pvars; ours && ours->name; ours++) {
        if (same(ours->name, name) && strstr(note->text, "at launch"))
            return; /* mpit-run --pvars set it */
    }
    struct buffer *line = lines_next(lines, NULL);
    if (line)
        buffer_printf(line, "%s%s%s", same(note->kind, "refused") ? "mpit " : "", note->text,
                      *note->text && note->text[strlen(note->text) - 1] == '?' ? "" : ".");
    if (same(note->kind, "dead"))
        remove_dormant(job, plugin, trial, name);
}

void check_dead_setting(struct report *job)
{
    struct plugin plugin = plugin_find(job->jobs.rows->library_text);
    struct lines lines = {0};
    struct buffer unknown = {0}, trial = {0};
    bool portable = is_for_many_libraries(job, &plugin);
    size_t doubtful = 0;
    FOR_EACH (variable, job->environment) {
        bool expected = portable && variable->name && !is_librarys(&plugin, variable->name) &&
                        !setting_is_on_line(job, variable->name);
        if (!is_dead(job, variable, expected)) {
            if (variable->use == USE_UNKNOWN && variable->value && setting_is_users(variable) &&
                !setting_is_seldom_used(variable->name) &&
                !text_in_list(unknown.data, variable->name))
                buffer_item(&unknown, ",", variable->name);
        } else if (!has_note(job, &plugin, variable->name) &&
                   !setting_has_remedy(job, KIND_DEAD_SETTING, variable->name)) {
            tell_of_variable(job, &plugin, &lines, &trial, variable);
            doubtful += variable->use == USE_UNKNOWN;
        }
    }
    FOR_EACH (note, job->notes) {
        if (tells_of_dead_setting(note))
            tell_of_note(job, &plugin, &lines, &trial, note);
    }
    if (trial.size)
        buffer_printf(&lines.text, "\nTo try what was meant: mpit-replay %s %s",
                      text_or(job->jobs.rows->id, "JOB"), buffer_text(&trial));
    buffer_free(&trial);
    lines_add_finding(
        job, KIND_DEAD_SETTING, &lines,
        report_printf(job, "%s %s nothing", settings_counted(job, lines.count),
                      doubtful ? "may have done" : "did"),
        "Correct or remove each. mpit-check finds such lines in a job script before it "
        "runs.");
    unchecked_if_unrecorded(job, KIND_DEAD_SETTING);
    if (unknown.size)
        unchecked_add(job, KIND_DEAD_SETTING, "it is not known whether %.*s%s read",
                      (int)strcspn(unknown.data, ","), unknown.data,
                      strchr(unknown.data, ',') ? " and others were" : " was");
    buffer_free(&unknown);
}
