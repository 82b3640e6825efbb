#include "vars/unlisted.h"

#include "util/base.h"
#include "util/text.h"
#include "vars/variable.h"

#define IS(verdict, ...) (error_set(why, __VA_ARGS__), verdict)

bool unlisted_is_read(const struct plugin *plugin, const char *name, char env[ENV_NAME_ROOM])
{
    bool has_name = plugin_without_prefix(plugin, name) != name
                        ? text_copy(env, ENV_NAME_ROOM, name)
                        : strlen(name) < NAME_ROOM && !plugin->ops->env_name &&
                              plugin_env_name(plugin, &(struct variable){.name = name}, 0, env);
    if (!has_name)
        *env = '\0';
    return has_name && plugin_set_has(plugin, plugin->ops->unlisted, env);
}

static enum unlisted judge_read(const struct plugin *plugin, const char *env,
                                struct mpit_error *why)
{
    char known[ENV_NAME_ROOM] = "";
    const char *names = text_or(plugin->ops->unlisted_names, "");
    bool is_near = false;
    for (const char *at = text_in_list(names, env) ? "" : names; *at && !is_near;
         at += *at == ',') {
        text_part_or_empty(known, sizeof known, at, strcspn(at, ","));
        is_near = text_distance_within(env, known, TEXT_SLIP) <= TEXT_SLIP;
        at += strcspn(at, ",");
    }
    return IS(UNLISTED_READ, "%s is not checked: %s does not list it before MPI_Init%s%s%s", env,
              plugin->library, is_near ? "; did you mean " : "", is_near ? known : "",
              is_near ? "?" : "");
}

enum unlisted unlisted_judge(const struct report *library, const struct plugin *plugin,
                             const char *name, char env[ENV_NAME_ROOM], struct mpit_error *why)
{
    char component[NAME_ROOM] = "";
    const char *bare = plugin_without_prefix(plugin, name), *after = strchr(bare, '_');
    const struct variable *present;
    if (unlisted_is_read(plugin, name, env))
        return judge_read(plugin, env, why);
    const struct mpit_rename *rename = variable_renamed(library, plugin, name, &present);
    if (rename && rename->why)
        return IS(UNLISTED_REMOVED, "%s %s has no %.200s: %s", plugin->library, plugin->version,
                  name, rename->why);
    if (after)
        text_part_or_empty(component, sizeof component, after + 1, strcspn(after + 1, "_"));
    bool is_absent = *component && variable_is_of_absent_component(library, bare);
    bool is_known = is_absent && text_in_list(plugin->ops->optional_components, component);
    if (!is_known && variable_suggest(library, plugin, name, why))
        return UNLISTED_MISSPELT;
    if (*env && (plugin_read_outside_ranks(plugin, env) ||
                 plugin_set_has(plugin, plugin->ops->launcher_names, bare)))
        return IS(UNLISTED_LAUNCHER, "%.200s is for the launcher, whose names MPI_T does not list",
                  name);
    if (is_absent)
        return IS(UNLISTED_ABSENT,
                  "this build has no %.*s component %s, so %.200s does nothing here",
                  (int)(after - bare), bare, component, name);
    return UNLISTED_UNKNOWN;
}
