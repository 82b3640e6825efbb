#include "vars/job-settings.h"

#include <fnmatch.h>

#include "model/history.h"
#include "util/base.h"
#include "vars/variable.h"

static bool is_launchers(const struct plugin *plugin, const struct variable *variable)
{
    return plugin_set_has(plugin, plugin->ops->launcher_names,
                          plugin_without_prefix(plugin, variable->name));
}

bool job_was_given(const struct plugin *plugin, const struct variable *variable)
{
    const char *source = text_or(variable->source, "");
    if (!variable->name || variable->synonym_of)
        return false;
    if (same(source, "mpit"))
        return true;
    return (same(source, "environment") || starts_with(source, "file")) &&
           !is_launchers(plugin, variable);
}

bool job_was_set(const struct plugin *plugin, const struct variable *variable)
{
    return job_was_given(plugin, variable) ||
           (variable->name && !variable->synonym_of && same(variable->source, "library"));
}

bool job_has_from_site(const struct plugin *plugin, const struct variable *variable)
{
    return plugin->ops->site_files && starts_with(text_or(variable->source, ""), "file ") &&
           fnmatch(plugin->ops->site_files, variable->source + strlen("file "), 0) == 0;
}

const struct env_variable *job_environment_row(const struct report *job, const char *name)
{
    FOR_EACH (row, job->environment) {
        if (same(row->name, name))
            return row;
    }
    return NULL;
}

static bool is_set_by(const struct plugin *plugin, const struct variable *variable,
                      const char *name)
{
    char env[ENV_NAME_ROOM];
    for (int nth = 0; plugin_env_name(plugin, variable, nth, env); nth++) {
        if (same(env, name))
            return true;
    }
    return false;
}

const struct variable *job_variable_of(const struct report *job, const struct plugin *plugin,
                                       const char *env)
{
    if (!env || plugin_without_prefix(plugin, env) == env)
        return NULL;
    const char *bare = plugin_without_prefix(plugin, env);
    FOR_EACH (variable, job->variables) {
        /* A name that is made by the usual rule ends with the variable's own. */
        if (!variable->name || (!plugin->ops->env_name && !strstr(variable->name, bare)))
            continue;
        if (is_set_by(plugin, variable, env))
            return variable->synonym_of ? variable_find(job, variable->synonym_of) : variable;
    }
    return NULL;
}

static const char *value_in_environment(const struct report *job, const struct plugin *plugin,
                                        const struct variable *variable)
{
    char env[ENV_NAME_ROOM];
    for (int nth = 0; plugin_env_name(plugin, variable, nth, env); nth++) {
        const struct env_variable *row = job_environment_row(job, env);
        if (row)
            return job_has_throughout(row) ? row->value : NULL;
    }
    return NULL;
}

const char *job_given_value(const struct report *job, const struct plugin *plugin,
                            const struct variable *variable)
{
    bool replaced = same(variable->source, "library");
    if (!replaced && variable->value &&
        (!same(variable->type, "string") || starts_with(text_or(variable->source, ""), "file")))
        return variable->value;
    const char *given = value_in_environment(job, plugin, variable);
    FOR_EACH (other, job->variables) {
        if (!given && same(other->synonym_of, variable->name))
            given = value_in_environment(job, plugin, other);
    }
    return given || replaced ? given : variable->value;
}

/* mpit leaves a note of each setting that it made. */
static bool mpit_set_it(const struct report *job, const char *name)
{
    FOR_EACH (note, job->notes) {
        if (same(note->kind, "launch") && note_is_about(note, name))
            return true;
    }
    return false;
}

void job_launch_settings(const struct report *job, const struct plugin *plugin, struct report *out)
{
    FOR_EACH (variable, job->variables) {
        if (!job_was_set(plugin, variable) || history_setting(out, variable->name))
            continue;
        const char *value = job_given_value(job, plugin, variable);
        /* The library also sets some by itself, and will again. */
        if (!job_was_given(plugin, variable) && !mpit_set_it(job, variable->name) &&
            (!value || is_launchers(plugin, variable)))
            continue;
        struct setting *setting = REPORT_ADD(out, settings);
        setting->name = report_text(out, variable->name);
        setting->value = report_text(out, value);
    }
}
