/* The plan, as --dry-run shows it. */
#include <inttypes.h>

#include "model/comms.h"
#include "model/history.h"
#include "model/json.h"
#include "model/sizes.h"
#include "replay/fix.h"
#include "replay/replay.h"
#include "util/base.h"
#include "util/text-table.h"
#include "vars/job-settings.h"

static void add_settings(struct text_table *table, const char *when, const struct report *report,
                         int64_t change)
{
    FOR_EACH (setting, report->settings) {
        if (!change || setting->change == change) {
            text_table_cell(table, when);
            text_table_cellf(table, "%s=%s%s", setting->name, setting->value,
                             sizes_suffix(setting->sizes).s);
        }
    }
}

/* What cannot be restored comes before the plan, and the rest after it. */
static void add_remarks(struct text_table *table, const struct replay *replay, bool before)
{
    FOR_EACH (note, replay->remarks.notes) {
        if (before ==
            (starts_with(note->text, "not restored") || strstr(note->text, " is left out")))
            text_table_line(table, STYLE_WARNING, "note: %s", note->text);
    }
}

/* The library's own variables are shown by their names in MPI_T, and a --set wins. */
static bool is_shown_later(const struct replay *replay, const struct setting *setting)
{
    const struct variable *variable =
        job_variable_of(&replay->library, &replay->plugin, setting->name);
    const char *name = variable ? variable->name : setting->name;
    return history_setting(&replay->environment, name) || history_setting(&replay->launch, name);
}

static void add_variables(struct text_table *table, const struct replay *replay)
{
    FOR_EACH (setting, replay->variables.settings) {
        if (!setting->value || is_shown_later(replay, setting))
            continue;
        text_table_cell(table, "in the environment");
        text_table_cellf(table, "%s=%s", setting->name, setting->value);
    }
}

void replay_print(struct replay *replay, const char *command, const char *directory)
{
    struct text_table table = {0};
    add_remarks(&table, replay, true);
    text_table_line(&table, STYLE_HEADING, "a replay of job %s would run",
                    text_or(replay->job.jobs.rows[0].id, "?"));
    text_table_line(&table, STYLE_PLAIN, "  %s", command);
    if (directory)
        text_table_line(&table, STYLE_PLAIN, "  in %s", directory);
    text_table_gap(&table);
    text_table_columns(&table, "WHEN|SETTING");
    add_variables(&table, replay);
    add_settings(&table, "at launch", &replay->environment, 0);
    add_settings(&table, "at launch", &replay->launch, 0);
    FOR_EACH (landing, replay->script.landings) {
        const char *when = report_printf(
            &replay->remarks, "collective %" PRId64 " of %s%s", landing->call,
            comm_label(&replay->job, landing->comm),
            history_change(&replay->script, landing->change)->comm ? "" : ", job-wide");
        add_settings(&table, when, &replay->script, landing->change);
    }
    text_table_end_columns(&table);
    add_remarks(&table, replay, false);
    text_table_print(&table, stdout);
}

void replay_print_json(struct replay *replay, const char *command, const char *directory)
{
    json_t *launch = json_object(), *changes = json_array();
    FOR_EACH (setting, replay->from_site.settings)
        json_object_set_new(launch, setting->name, json_text(setting->value));
    FOR_EACH (setting, replay->environment.settings)
        json_object_set_new(launch, setting->name, json_text(setting->value));
    FOR_EACH (setting, replay->launch.settings)
        json_object_set_new(launch, setting->name, json_text(setting->value));
    json_t *environment = json_object();
    FOR_EACH (setting, replay->variables.settings) {
        const struct setting *later = history_setting(&replay->launch, setting->name);
        json_object_set_new(environment, setting->name,
                            json_text((later ? later : setting)->value));
    }
    FOR_EACH (change, replay->script.changes)
        json_array_append_new(changes, json_change(&replay->script, change));
    json_t *plan = json_pack("{so so so so so so}", "command", json_text(command), "directory",
                             json_text(directory), "environment", environment, "launch", launch,
                             "changes", changes, "notes", json_rows(&replay->remarks, TABLE_notes));
    if (replay->fix)
        fix_json(plan, &replay->job);
    json_print(plan, false);
}
