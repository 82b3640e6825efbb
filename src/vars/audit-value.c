/* Why one variable's value does nothing, given the others. mpit-check, mpit-run and a job's log all
 * ask here. */
#include <stdio.h>

#include "util/base.h"
#include "vars/audit.h"
#include "vars/needs.h"
#include "vars/variable.h"

#define IS_DEAD(why, ...) (error_set(why, __VA_ARGS__), true)

static const struct variable *variable_of(const struct report *report, const char *first,
                                          int first_length, const char *second, const char *rest)
{
    char name[2 * NAME_ROOM];
    snprintf(name, sizeof name, "%.*s_%s_%s", first_length, first, second, rest);
    return variable_find(report, name);
}

static bool lacks_a_need(const struct report *report, const struct plugin *plugin,
                         const struct variable *variable, struct mpit_error *why)
{
    struct needs needs;
    needs_of(&needs, report, plugin, variable, variable->value);
    FOR_EACH (need, needs) {
        if (need->strength != NEED_SOMETIMES && need->variable->value &&
            !same(need->variable->value, need->value))
            return IS_DEAD(why, "%s unless %s is %s",
                           need->strength == NEED_ALWAYS ? "does nothing" : CAN_BE_BYPASSED,
                           need->variable->name, value_describe(need->variable, need->value).s);
    }
    return false;
}

/* FRAMEWORK_COMPONENT_REST, where the list FRAMEWORK leaves that component out by all its names. */
static bool is_excluded(const struct report *report, const struct variable *variable,
                        struct mpit_error *why)
{
    char framework[NAME_ROOM], component[NAME_ROOM], item[NAME_ROOM];
    const char *name = variable->name;
    int first = (int)strcspn(name, "_");
    if (!name[first])
        return false;
    size_t second = strcspn(name + first + 1, "_");
    const char *rest = name + first + 1 + second;
    text_part_or_empty(framework, sizeof framework, name, (size_t)first);
    text_part_or_empty(component, sizeof component, name + first + 1, second);
    const struct variable *list = variable_find(report, framework);
    if (!list || !*text_or(list->value, "") || !*rest++ ||
        !variable_of(report, name, first, component, "major_version") ||
        (same(rest, "enable") && same(variable->value, "0")))
        return false;
    bool is_named = false, excluding = *list->value == '^';
    for (const char *at = list->value + excluding; *at; at += *at == ',') {
        text_part_or_empty(item, sizeof item, at, strcspn(at, ","));
        const struct variable *other = variable_of(report, name, first, item, rest);
        is_named |= other && same(text_or(other->synonym_of, other->name), name);
        at += strcspn(at, ",");
    }
    const char *source = text_or(list->source, "");
    return is_named == excluding &&
           IS_DEAD(why, "does nothing: %s is %.200s%s%.200s, which leaves %s out", framework,
                   list->value, starts_with(source, "file ") ? " in " : "",
                   starts_with(source, "file ") ? source + strlen("file ") : "", component);
}

static const struct variable *of_component(const struct report *report, const char *variable,
                                           const char *component, const char *rest)
{
    return variable_of(report, variable, (int)strcspn(variable, "_"), component, rest);
}

/* A rival that has to be enabled takes only the calls that it can. */
static bool is_outranked(const struct report *report, const struct plugin *plugin,
                         const struct variable *variable, struct mpit_error *why)
{
    const char *name = variable->name;
    const struct mpit_setting *own = PLUGIN_ROW(plugin, components, name);
    const struct variable *priority =
        own ? of_component(report, name, own->value, "priority") : NULL;
    if (!priority || !priority->value)
        return false;
    long rank = strtol(priority->value, NULL, 10);
    if (rank < 0)
        return IS_DEAD(why, "does nothing: %s is negative, which turns %s off", priority->name,
                       own->value);
    for (const struct mpit_setting *row = plugin->ops->rivals; row && row->name; row++) {
        const struct variable *theirs = of_component(report, name, row->value, "priority");
        const struct variable *enable = of_component(report, name, row->value, "enable");
        if (theirs && theirs->value && strtol(theirs->value, NULL, 10) > rank &&
            !(enable && same(text_or(enable->value, "0"), "0")) &&
            !is_excluded(report, theirs, NULL) &&
            plugin_row_fits(plugin, row->name, row->versions, name, NULL))
            return IS_DEAD(why, "%s: %s outranks %s (%s is %s, and %s is %ld)",
                           enable ? CAN_BE_BYPASSED : "does nothing", row->value, own->value,
                           theirs->name, theirs->value, priority->name, rank);
    }
    return false;
}

static bool clashes(const struct report *report, const struct plugin *plugin,
                    const struct variable *variable, struct mpit_error *why)
{
    const struct mpit_setting *row = PLUGIN_ROW(plugin, clashes, variable->name);
    const struct variable *other = row ? variable_find(report, row->value) : NULL;
    return other && other->source && !same(other->source, "default") &&
           *text_or(other->value, "") && *variable->value &&
           IS_DEAD(why, "%s is set too: the two exclude each other, and %s drops the component",
                   other->name, plugin->library);
}

enum audited audit_value(const struct report *report, const struct plugin *plugin,
                         const struct variable *variable, struct mpit_error *why)
{
    const struct mpit_algorithm *algorithm =
        same(variable->value, "0") ? NULL : plugin_algorithm(plugin, variable->name, NULL);
    const struct variable *winner = algorithm && algorithm->overridden_by
                                        ? variable_find(report, algorithm->overridden_by)
                                        : NULL;
    bool is_dead = is_excluded(report, variable, why) ||
                   lacks_a_need(report, plugin, variable, why) ||
                   clashes(report, plugin, variable, why) ||
                   (algorithm && is_outranked(report, plugin, variable, why));
    if (!is_dead && !(winner && *text_or(winner->value, "")))
        return AUDITED_FINE;
    if (!is_dead)
        error_set(why, CAN_BE_BYPASSED ": %s wins wherever it has a rule", winner->name);
    error_set(why, "%s is %s, but %s", variable->name, value_describe(variable, variable->value).s,
              why->text);
    return is_dead ? AUDITED_DEAD : AUDITED_UNDER_RULES;
}
