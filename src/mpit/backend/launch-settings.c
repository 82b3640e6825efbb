#include "mpit/backend/launch-settings.h"

#include <errno.h>
#include <stdlib.h>
#include <sys/stat.h>

#include "launch/rank-environment.h"
#include "model/value.h"
#include "mpit/backend/context.h"
#include "mpit/backend/owners.h"
#include "mpit/backend/route.h"
#include "settings/assignments.h"
#include "settings/check.h"
#include "vars/audit.h"
#include "vars/inspect.h"
#include "vars/launch-plan.h"
#include "vars/pvar.h"
#include "vars/variable.h"

static struct launch_plan plan;

void launch_apply(void)
{
    launcher_restore_variables();
    struct report asked = {0};
    struct mpit_error err;
    assignments_from_environment(&asked, inspect_settings);
    int64_t ranks = launcher_ranks() ? launcher_ranks() : RANKS_UNKNOWN;
    plan.is_exported = assignments_name_is_exported;
    plan.for_pvars = pvars_wanted();
    if (launch_plan_make(&plan, &asked, self.front->library_path, ranks, &err) < 0)
        report_note(&plan.report, "refused", "none could be checked: %s", err.text);
    report_free(&asked);

    for (const char **change = plan.changes; change && *change; change++) {
        char name[ENV_NAME_ROOM];
        size_t length = strcspn(*change, "=");
        text_part_or_empty(name, sizeof name, *change, length);
        if ((*change)[length])
            setenv(name, *change + length + 1, 1);
        else
            unsetenv(name);
        context_note_change(*change);
    }
}

void launch_guard_calls(void)
{
    for (enum collective each = 0; each < COLLECTIVE_COUNT; each++) {
        const struct launch_guard *guard = &plan.guards[each];
        if (guard->conditions)
            route_guard(each, guard->conditions,
                        guard->algorithm ? cvar_named(&self.plugin, guard->algorithm) : NULL,
                        guard->route);
    }
}

/* Calls are checked only in a job that can be switched. False if none needs to be. */
static bool lacks_guard(struct mpit_error *warning)
{
    for (enum collective each = 0; each < COLLECTIVE_COUNT; each++) {
        unsigned needs = plan.guards[each].conditions & ~(unsigned)SIZE_CONDITIONS;
        if (!needs || self.channel != MPI_COMM_NULL || self.size == 1)
            continue;
        error_set(warning,
                  "the %s setting from the launch is right only for calls with %s, and in this job "
                  "mpit cannot keep other calls from it",
                  collective_name(each), condition_describe(needs & (0 - needs)));
        return true;
    }
    return false;
}

void launch_warn(void)
{
    struct mpit_error warning;
    if (lacks_guard(&warning))
        rank_warn("%s", warning.text);
    struct buffer first = {0};
    size_t count = 0;
    FOR_EACH (note, plan.report.notes) {
        if (same(note->kind, "refused") && count++ == 0)
            text_printable(&first, note->text);
    }
    if (count == 1)
        rank_warn("ignored a launch setting: %s", buffer_text(&first));
    else if (count)
        rank_warn("ignored %zu launch settings (mpit-log show has them all): %s", count,
                  buffer_text(&first));
    buffer_free(&first);
}

/* That a value reads back proves nothing, but that it does not proves that it was dropped. */
static void mark_set(struct report *report, struct variable *variable,
                     const struct setting *setting)
{
    if (variable->value && !same(variable->value, setting->value) && !variable->synonym_of)
        report_note(report, "dead", "%s was set to %s at launch, but %s made it %s", setting->name,
                    value_describe(variable, setting->value).s, self.plugin.library,
                    value_describe(variable, variable->value).s);
    variable->source =
        !variable->value || same(variable->value, setting->value) ? "mpit" : "library";
}

static void audit_world(struct report *report)
{
    int here = launcher_ranks_here();
    if (self.by_sessions || self.size < 2)
        return;
    uint8_t place = owners_publish(MPI_COMM_WORLD);
    audit_algorithms(report, &self.plugin,
                     (struct audited_world){place ? self.page->owners[place] : NULL, self.size,
                                            here == self.size ? 1 : UNKNOWN});
}

/* Rank 0 tells of the first value that mpit set in vain, going by the notes from `first` on. */
static void warn_if_in_vain(const struct report *report, size_t first)
{
    FOR_EACH (setting, plan.report.settings) {
        for (size_t i = first; self.rank == 0 && i < report->notes.count; i++) {
            const struct note *note = &report->notes.rows[i];
            if (same(note->kind, "dead") && note_is_about(note, setting->name)) {
                rank_warn("%s", note->text);
                return;
            }
        }
    }
}

/* The library has read that file just now, and says nothing if it has dropped it. */
static void audit_rules(struct report *report)
{
    const struct variable *variable = variable_find(report, self.plugin.ops->rules_file);
    struct check check = {.library = report, .plugin = &self.plugin};
    struct buffer bytes = {0};
    const char *why = NULL;
    if (!variable || !*text_or(variable->value, "") ||
        audit_value(report, &self.plugin, variable, &(struct mpit_error){0}))
        return;
    struct stat file;
    check.path = variable->value;
    if (stat(check.path, &file) == 0 && !S_ISREG(file.st_mode))
        return;
    if (buffer_read_file(&bytes, check.path, LARGEST_SETTINGS_FILE) == 0)
        check_rules(&check, &bytes);
    else if (errno != EFBIG)
        why = report_printf(report, "that file cannot be read: %s", strerror(errno));
    FOR_EACH (problem, check) {
        if (!why && strstr(problem->text, CHECK_DROPPED))
            why = report_printf(report, "on line %zu, %s", problem->line, problem->text);
    }
    if (why)
        report_note(report, "dead", "%s is %s, but does nothing: %s", variable->name, check.path,
                    why);
    buffer_free(&bytes);
    check_free(&check);
}

void launch_report(struct report *report)
{
    FOR_EACH (note, plan.report.notes)
        report_note(report, note->kind, "%s%s",
                    same(note->kind, "refused") ? "ignored a launch setting: " : "", note->text);
    FOR_EACH (setting, plan.report.settings) {
        FOR_EACH (variable, report->variables) {
            if (same(variable->name, setting->name) || same(variable->synonym_of, setting->name))
                mark_set(report, variable, setting);
        }
        if (!variable_find(report, setting->name))
            report_note(report, "dead",
                        "%s was set at launch, but the job does not use its component",
                        setting->name);
    }
    struct mpit_error warning;
    if (lacks_guard(&warning))
        report_note(report, "unchecked", "%s", warning.text);
    audit_environment(report, &self.plugin);
    size_t before_values = report->notes.count;
    audit_values(report, &self.plugin);
    audit_rules(report);
    size_t before_world = report->notes.count;
    audit_world(report);
    warn_if_in_vain(report, launcher_gave_unchecked_settings() ? before_values : before_world);
}
