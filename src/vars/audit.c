#include "vars/audit.h"

#include <unistd.h>

#include "model/owners.h"
#include "model/value.h"
#include "util/base.h"
#include "vars/job-settings.h"
#include "vars/limit.h"
#include "vars/variable.h"

enum { MOST_NOTES = 32 };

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
    size_t least = TEXT_SLIP + 1;
    const char *wanted = plugin_without_prefix(plugin, name);
    FOR_EACH (variable, report->variables) {
        char env[ENV_NAME_ROOM];
        if (!plugin_env_name(plugin, variable, 0, env))
            continue;
        const char *other = plugin_without_prefix(plugin, env);
        size_t length = strlen(other), distance = text_distance_within(wanted, other, TEXT_SLIP);
        if (distance < least && 2 * distance < length) {
            least = distance;
            text_copy_or_empty(best, ENV_NAME_ROOM, env);
        }
    }
    return least <= TEXT_SLIP;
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
            !plugin_set_has(plugin, plugin->ops->unlisted, name) &&
            !sets_a_variable(report, plugin, name))
            audit_name(report, plugin, name);
    }
}

void audit_values(struct report *report, const struct plugin *plugin)
{
    struct mpit_error why;
    FOR_EACH (variable, report->variables) {
        if (variable->value && !variable->synonym_of && !same(variable->source, "default") &&
            (job_was_given(plugin, variable) || PLUGIN_ROW(plugin, gates, variable->name) ||
             plugin_algorithm(plugin, variable->name, NULL)) &&
            audit_value(report, plugin, variable, &why))
            report_note(report, "dead", "%s", why.text);
    }
}

static bool is_harmful(const struct plugin *plugin, const struct variable *variable,
                       struct mpit_error *why)
{
    return !same(variable->source, "mpit") &&
           limit_check_unguarded(plugin, variable, variable->value, why) < 0;
}

/* Other communicators may lie otherwise, and some components hand calls on. */
static void audit_algorithm(struct report *report, const struct plugin *plugin,
                            const struct variable *variable, enum collective collective,
                            struct audited_world world)
{
    const struct mpit_setting *component = PLUGIN_ROW(plugin, components, variable->name);
    const struct mpit_restriction *restriction =
        limit_restriction(plugin, variable, variable->value);
    struct phrase owner = owner_in(world.owners, collective);
    struct phrase value = value_describe(variable, variable->value);
    unsigned by_layout = condition_unmet_by_layout(limit_layout(plugin, variable, variable->value),
                                                   world.ranks, world.hosts);
    unsigned by_size =
        restriction && !is_harmful(plugin, variable, NULL)
            ? condition_unmet_by_size(restriction->conditions & SIZE_CONDITIONS, world.ranks)
            : 0;
    if (component && *owner.s && !same(owner.s, component->value))
        report_note(report, "dead", "%s is %s, but %s: %s runs %s on world, and only %s reads it",
                    variable->name, value.s,
                    text_in_list(plugin->ops->hands_calls_on, owner.s) ? CAN_BE_BYPASSED
                                                                       : "does nothing",
                    owner.s, collective_name(collective), component->value);
    else if (by_layout || by_size)
        report_note(report, "dead", "%s is %s, but %s: it needs %s, which world lacks",
                    variable->name, value.s, by_layout ? "does nothing" : CAN_BE_BYPASSED,
                    condition_describe(by_layout ? by_layout : by_size));
}

void audit_algorithms(struct report *report, const struct plugin *plugin,
                      struct audited_world world)
{
    FOR_EACH (variable, report->variables) {
        enum collective collective;
        size_t before = report->notes.count;
        if (!variable->value || variable->synonym_of || same(variable->source, "default") ||
            same(variable->value, "0") || !plugin_algorithm(plugin, variable->name, &collective))
            continue;
        enum deadness known = report_deadness(report, variable->name);
        audit_algorithm(report, plugin, variable, collective, world);
        enum deadness deadness = report_deadness(report, variable->name);
        struct mpit_error why;
        if (deadness == known)
            report->notes.count = before;
        if (deadness != SURELY_DEAD && is_harmful(plugin, variable, &why))
            report_note(report, "harmful", "%s", why.text);
        if (!deadness && PLUGIN_ROW(plugin, components, variable->name) &&
            !*owner_in(world.owners, collective).s)
            report_note(report, "unchecked", "%s is %s, but " UNKNOWN_OWNER, variable->name,
                        value_describe(variable, variable->value).s, plugin->library,
                        collective_name(collective));
    }
}
