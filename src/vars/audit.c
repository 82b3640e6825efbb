#include "vars/audit.h"

#include <unistd.h>

#include "util/base.h"
#include "vars/needs.h"
#include "vars/variable.h"

enum { SLIP = 2, MOST_NOTES = 32 }; /* SLIP: edits that still look like a typing error */

static bool sets_a_variable(const struct report *report, const struct plugin *plugin,
                            const char *name)
{
    FOR_EACH (variable, report->variables) {
        char env[ENV_NAME_ROOM];
        for (int nth = 0; plugin_env_name(plugin, variable, nth, env); nth++) {
            if (same(env, name))
                return true;
        }
    }
    return false;
}

/* The name in the environment that is most like this one, if any is within a slip of it. */
static bool nearest(const struct report *report, const struct plugin *plugin, const char *name,
                    char best[ENV_NAME_ROOM])
{
    size_t least = SLIP + 1;
    const char *wanted = plugin_without_prefix(plugin, name);
    FOR_EACH (variable, report->variables) {
        char env[ENV_NAME_ROOM];
        if (!plugin_env_name(plugin, variable, 0, env))
            continue;
        const char *other = plugin_without_prefix(plugin, env);
        size_t length = strlen(other), distance = least;
        if (length + SLIP >= strlen(wanted) && length <= strlen(wanted) + SLIP)
            distance = text_distance(wanted, other);
        if (distance < least && 2 * distance < length) {
            least = distance;
            text_copy_or_empty(best, ENV_NAME_ROOM, env);
        }
    }
    return least <= SLIP;
}

static void audit_name(struct report *report, const struct plugin *plugin, const char *name)
{
    char meant[ENV_NAME_ROOM];
    const char *bare = plugin_without_prefix(plugin, name);
    const struct variable *variable = variable_spelt(report, plugin, name);
    const struct mpit_rename *rename =
        variable ? NULL : variable_renamed(report, plugin, name, &variable);
    if (rename && !rename->why)
        return;
    if (variable && plugin_env_name(plugin, variable, 0, meant))
        report_note(report, "misspelt", "%s is ignored; %s %s calls it %s", name, plugin->library,
                    plugin->version, meant);
    else if (rename)
        report_note(report, "misspelt", "%s is ignored: %s", name, rename->why);
    else if (nearest(report, plugin, name, meant))
        report_note(report, "misspelt", "%s sets no variable; did you mean %s?", name, meant);
    /* The later prefixes, such as MPICH_, are also those of compiler wrappers and launchers. */
    else if (starts_with(name, *plugin->ops->env_prefixes) &&
             !variable_is_of_absent_component(report, bare))
        report_note(report, "misspelt", "%s sets no variable of %s %s", name, plugin->library,
                    plugin->version);
}

void audit_environment(struct report *report, const struct plugin *plugin)
{
    size_t most = report->notes.count + MOST_NOTES;
    for (char **entry = environ; report->variables.count && entry && *entry; entry++) {
        char name[ENV_NAME_ROOM];
        text_part_or_empty(name, sizeof name, *entry, strcspn(*entry, "="));
        const char *bare = plugin_without_prefix(plugin, name);
        if (bare != name && report->notes.count < most &&
            !plugin_set_has(plugin, plugin->ops->launcher_names, bare) &&
            !sets_a_variable(report, plugin, name))
            audit_name(report, plugin, name);
    }
}

static bool audit_needs(struct report *report, const struct plugin *plugin,
                        const struct variable *variable)
{
    struct needs needs;
    needs_of(&needs, report, plugin, variable, variable->value);
    for (const struct need *need = needs.rows; need < needs.rows + needs.count; need++) {
        if (need->strength == NEED_SOMETIMES || same(need->variable->value, need->value))
            continue;
        report_note(report, "dead", "%s is %s, but %s unless %s is %s", variable->name,
                    value_describe(variable, variable->value).s,
                    need->strength == NEED_ALWAYS ? "does nothing" : "can be bypassed",
                    need->variable->name, value_describe(need->variable, need->value).s);
        return false;
    }
    return true;
}

void audit_values(struct report *report, const struct plugin *plugin)
{
    FOR_EACH (variable, report->variables) {
        if (!variable->value || variable->synonym_of || same(variable->source, "default") ||
            !audit_needs(report, plugin, variable))
            continue;
        const struct mpit_algorithm *algorithm = plugin_algorithm(plugin, variable->name, NULL);
        const struct variable *winner = algorithm && algorithm->overridden_by
                                            ? variable_find(report, algorithm->overridden_by)
                                            : NULL;
        if (winner && *text_or(winner->value, "") && !same(variable->value, "0"))
            report_note(report, "dead", "%s is %s, but %s wins wherever it has a rule",
                        variable->name, value_describe(variable, variable->value).s, winner->name);
    }
}
