#include "vars/limit.h"

#include <errno.h>
#include <fnmatch.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "model/value.h"
#include "util/base.h"
#include "util/text.h"
#include "vars/variable.h"

static int check_range(const char *value, int64_t least, int64_t most, struct mpit_error *err)
{
    int64_t number = strtoll(value, NULL, 10);
    if (number >= least && number <= most)
        return 0;
    if (most >= INT32_MAX && number < least)
        return FAIL(err, "it must be at least %" PRId64, least);
    return FAIL(err, "it must be from %" PRId64 " to %" PRId64, least, most);
}

static bool has_component(const struct report *report, const char *framework, const char *name)
{
    char prefix[2 * NAME_ROOM + 2];
    snprintf(prefix, sizeof prefix, "%s_%s_", framework, name);
    FOR_EACH (variable, report->variables) {
        if (!same(name, "base") && starts_with(text_or(variable->name, ""), prefix))
            return true;
    }
    return false;
}

static const char *next_item(const char *list, char item[NAME_ROOM])
{
    size_t length = strcspn(list, ",");
    text_part_or_empty(item, NAME_ROOM, list, length);
    return list + length + (list[length] == ',');
}

/* Whether the library may by itself choose a component with which it needs none of these. */
static bool may_be_spared(const struct report *report, const struct plugin *plugin,
                          const char *framework)
{
    const struct mpit_gate *waiver = PLUGIN_ROW(plugin, waivers, framework);
    const struct variable *gate = waiver ? variable_find(report, waiver->gate) : NULL;
    if (!gate || !waiver->resting || !has_component(report, gate->name, waiver->resting))
        return false;
    const char *list = text_or(gate->value, "");
    return !*list || (*list == '^') != text_in_list(list + (*list == '^'), waiver->resting);
}

static int check_components(const struct report *report, const struct plugin *plugin,
                            const struct mpit_limit *limit, const char *framework,
                            const char *value, struct mpit_error *err)
{
    char item[NAME_ROOM];
    bool excluding = *value == '^';
    const char *list = value + excluding;
    int64_t count = 0;
    if (strchr(list, '^'))
        return FAIL(err, "a ^ may only stand at the start, where it excludes the whole list");
    for (const char *at = list; *at && !excluding; count++) {
        at = next_item(at, item);
        if (!has_component(report, framework, item))
            return FAIL(err, "this build has no component '%s'", item);
    }
    if (may_be_spared(report, plugin, framework))
        return 0;
    for (const char *at = text_or(limit->words, ""); *value && *at;) {
        at = next_item(at, item);
        if (text_in_list(list, item) == excluding)
            return FAIL(err, "a job cannot do without '%s'", item);
    }
    if (count && count < limit->least)
        return FAIL(err, "a job needs at least %" PRId64 " of these components", limit->least);
    return 0;
}

static int check(const struct report *report, const struct plugin *plugin,
                 const struct variable *variable, const char *value, struct mpit_error *err)
{
    const char *name = variable->name;
    if (plugin->ops->is_legal && !plugin->ops->is_legal(text_or(variable->description, ""), value,
                                                        err->text, sizeof err->text))
        return -1;
    const struct mpit_parameter *parameter = plugin_parameter(plugin, name, NULL);
    const struct mpit_limit *limit = PLUGIN_ROW(plugin, limits, name);
    if (parameter)
        return check_range(value, parameter->least, parameter->most, err);
    switch (limit ? limit->kind : 0) {
    case MPIT_BETWEEN:
        return check_range(value, limit->least, limit->most, err);
    case MPIT_ONE_OF:
        return text_in_list(limit->words, value) ? 0
                                                 : FAIL(err, "it must be one of %s", limit->words);
    case MPIT_FILE:
        return !*value || access(value, R_OK) == 0
                   ? 0
                   : FAIL(err, "that file cannot be read: %s", strerror(errno));
    case MPIT_COMPONENTS:
        return check_components(report, plugin, limit, name, value, err);
    default:
        return 0;
    }
}

/* The first item of a value that this version no longer has. */
static int check_removed(const struct plugin *plugin, const struct variable *variable,
                         const char *value, struct mpit_error *err)
{
    char item[NAME_ROOM], env[ENV_NAME_ROOM] = "";
    plugin_env_name(plugin, variable, 0, env);
    for (const struct mpit_rename *row = plugin->ops->removed_values; row && row->name; row++) {
        for (const char *at = *value == '^' ? "" : value; *at;) {
            at = next_item(at, item);
            if (fnmatch(row->present, item, FNM_EXTMATCH | FNM_CASEFOLD) == 0 &&
                plugin_row_fits(plugin, row->name, row->versions, env, NULL))
                return FAIL(err, "%s %s has no '%s': %s", plugin->library, plugin->version, item,
                            row->why);
        }
    }
    return 0;
}

bool limit_only_warns(const struct report *report, const struct plugin *plugin,
                      const struct variable *variable, const char *value)
{
    struct mpit_error why;
    return check_removed(plugin, variable, value, &why) < 0 &&
           check(report, plugin, variable, value, &why) == 0;
}

bool limit_is_waived(const struct plugin *plugin, const struct variable *variable,
                     const struct report *asked)
{
    char env[ENV_NAME_ROOM];
    const struct mpit_gate *waiver = PLUGIN_ROW(plugin, waivers, variable->name);
    if (!waiver)
        return false;
    const char *value = plugin_env_name(plugin, &(struct variable){.name = waiver->gate}, 0, env)
                            ? getenv(env)
                            : NULL;
    FOR_EACH (setting, asked->settings) {
        if (same(plugin_without_prefix(plugin, setting->name), waiver->gate))
            value = setting->value;
    }
    return value && fnmatch(waiver->open, value, FNM_EXTMATCH) == 0;
}

int limit_check(const struct report *report, const struct plugin *plugin,
                const struct variable *variable, const char *value, struct mpit_error *err)
{
    struct mpit_error why;
    /* What the library chose for itself is legal, whatever it means: often -1 for "decide". */
    if (same(value, variable->default_value) ||
        (check_removed(plugin, variable, value, &why) == 0 &&
         check(report, plugin, variable, value, &why) == 0))
        return 0;
    return FAIL(err, "'%.255s' is not a value for %s: %s", value, variable->name, why.text);
}

const struct mpit_restriction *limit_restriction(const struct plugin *plugin,
                                                 const struct variable *variable, const char *value)
{
    struct choice choice;
    bool named = value_name(variable, value, &choice);
    if (!named && same(value, "0"))
        return NULL;
    return plugin_restriction(plugin, variable->name, named ? choice.name : MPIT_UNLESS_ZERO);
}

unsigned limit_layout(const struct plugin *plugin, const struct variable *variable,
                      const char *value)
{
    struct choice choice;
    const struct mpit_restriction *row = PLUGIN_ROW(plugin, layouts, variable->name);
    return row && value_name(variable, value, &choice) && text_in_list(row->algorithms, choice.name)
               ? row->conditions
               : 0;
}

int limit_check_harm(const struct plugin *plugin, const struct variable *variable,
                     const char *value, struct mpit_error *err)
{
    const struct mpit_restriction *row = limit_restriction(plugin, variable, value);
    if (!row || !row->conditions)
        return 0;
    struct choice choice;
    const char *word = value_name(variable, value, &choice) ? choice.name : value;
    if (row->conditions & MPIT_NEVER)
        return FAIL(err, "%s=%s %s", variable->name, word, text_or(row->why, "is not safe"));
    if (!plugin->ops->lacks_fallback || !plugin_version_in(plugin, plugin->ops->lacks_fallback))
        return 0;
    return FAIL(err,
                "%s=%s needs %s, and %s %s would use it for other calls too; "
                "set it in the running job with mpit-set",
                variable->name, word, condition_describe(row->conditions & (0 - row->conditions)),
                plugin->library, plugin->version);
}

int limit_check_unguarded(const struct plugin *plugin, const struct variable *variable,
                          const char *value, struct mpit_error *err)
{
    struct choice choice;
    const struct mpit_restriction *row = limit_restriction(plugin, variable, value);
    if (limit_check_harm(plugin, variable, value, err) < 0)
        return -1;
    if (!row || !(row->conditions & MPIT_TWO_RANKS) || !value_name(variable, value, &choice))
        return 0;
    return FAIL(err, "%s=%s aborts on any communicator without %s", variable->name, choice.name,
                condition_describe(MPIT_TWO_RANKS));
}
