/* The settings that mattered. */
#include "client/describe.h"
#include "client/environment.h"
#include "launch/recorded.h"
#include "model/history.h"
#include "model/sizes.h"
#include "model/value.h"
#include "report/summary.h"
#include "util/base.h"
#include "vars/job-settings.h"
#include "vars/variable.h"

static void add(struct buffer *rows, struct report *job, struct mattered row)
{
    row = (struct mattered){report_text(job, row.name), report_text(job, row.value),
                            report_text(job, row.from)};
    buffer_add(rows, &row, sizeof row);
}

static void add_changes(struct buffer *rows, struct report *job)
{
    struct report in_force = {0};
    history_all_in_force(job, &in_force);
    FOR_EACH (setting, in_force.settings) {
        const struct change *change = history_change(job, setting->change);
        if (!change || !setting->name)
            continue;
        add(rows, job,
            (struct mattered){
                setting->name, value_describe(variable_find(job, setting->name), setting->value).s,
                report_printf(job, "changed %s%s after %s", describe_place(job, change->comm).s,
                              sizes_suffix(setting->sizes).s,
                              text_duration(change->time - job->jobs.rows->started).s)});
    }
    report_free(&in_force);
}

static void add_environment(struct buffer *rows, struct report *job, enum use use, const char *from)
{
    FOR_EACH (variable, job->environment) {
        struct buffer text = {0};
        if (variable->use != use || !variable->value || !environment_is_setting(variable))
            continue;
        if (use == USE_UNKNOWN && recorded_is_for_optional_part(variable->name) &&
            !strstr(variable->name, "THREADS"))
            continue;
        buffer_printf(&text, "%s; %s%s", variable->by_launcher ? "mpit" : "environment", from,
                      variable->ranks ? " on " : "");
        environment_ranks(&text, variable);
        add(rows, job, (struct mattered){variable->name, variable->value, buffer_text(&text)});
        buffer_free(&text);
    }
}

static void add_variables(struct buffer *rows, struct report *job)
{
    struct plugin plugin = plugin_find(job->jobs.rows->library_text);
    FOR_EACH (variable, job->variables) {
        bool told =
            job->software.count && text_in_list("environment,mpit", text_or(variable->source, ""));
        if (!told && job_was_set(&plugin, variable))
            add(rows, job,
                (struct mattered){variable->name, value_describe(variable, variable->value).s,
                                  variable->source});
    }
}

struct mattered_list summary_settings(struct report *job)
{
    struct buffer rows = {0};
    add_changes(&rows, job);
    add_environment(&rows, job, USE_USED, "used");
    add_environment(&rows, job, USE_READ, "read");
    add_environment(&rows, job, USE_UNKNOWN, "not known to be read");
    add_variables(&rows, job);
    return (struct mattered_list){(struct mattered *)rows.data,
                                  rows.size / sizeof(struct mattered)};
}
