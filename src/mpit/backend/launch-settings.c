#include "mpit/backend/launch-settings.h"

#include <stdlib.h>

#include "launch/rank-environment.h"
#include "model/value.h"
#include "mpit/backend/context.h"
#include "mpit/backend/route.h"
#include "settings/assignments.h"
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
    audit_values(report, &self.plugin);
}
