#include "vars/job-settings.h"

#include "model/history.h"
#include "util/base.h"

bool job_was_given(const struct plugin *plugin, const struct variable *variable)
{
    const char *source = text_or(variable->source, "");
    if (!variable->name || variable->synonym_of)
        return false;
    if (same(source, "mpit"))
        return true;
    return (same(source, "environment") || starts_with(source, "file")) &&
           !plugin_set_has(plugin, plugin->ops->launcher_names,
                           plugin_without_prefix(plugin, variable->name));
}

void job_launch_settings(const struct report *job, const struct plugin *plugin, struct report *out)
{
    FOR_EACH (variable, job->variables) {
        if (!variable->value || !job_was_given(plugin, variable) ||
            history_setting(out, variable->name))
            continue;
        struct setting *setting = REPORT_ADD(out, settings);
        setting->name = report_text(out, variable->name);
        setting->value = report_text(out, variable->value);
    }
}
