#include "vars/needs.h"

#include "model/history.h"
#include "util/base.h"
#include "vars/variable.h"

/* A need for a variable that this build lacks is no need. */
static void add(struct needs *needs, const struct report *report, const char *name,
                const char *value, unsigned strength)
{
    struct need need = {.variable = variable_find(report, name), .strength = strength};
    for (size_t i = 0; i < needs->count; i++) {
        if (needs->rows[i].variable == need.variable)
            return;
    }
    if (need.variable && needs->count < COUNT_OF(needs->rows) &&
        value_parse(need.variable, value, need.value, NULL) == 0)
        needs->rows[needs->count++] = need;
}

static bool waived(const struct report *report, const struct plugin *plugin)
{
    char value[VALUE_ROOM];
    const char *name = plugin->ops->needs_waived_by.name;
    const struct variable *waiver = name ? variable_find(report, name) : NULL;
    return waiver && value_parse(waiver, plugin->ops->needs_waived_by.value, value, NULL) == 0 &&
           same(waiver->value, value);
}

void needs_of(struct needs *needs, const struct report *report, const struct plugin *plugin,
              const struct variable *variable, const char *value)
{
    needs->count = 0;
    for (const struct mpit_gate *gate = plugin->ops->gates; gate && gate->name; gate++) {
        if (!same(value, text_or(gate->resting, "0")) &&
            plugin_row_fits(plugin, gate->name, gate->versions, variable->name, NULL))
            add(needs, report, gate->gate, gate->open,
                gate->resting ? NEED_ALWAYS : NEED_SOMETIMES);
    }
    enum collective collective;
    const struct mpit_algorithm *algorithm =
        same(value, "0") ? NULL : plugin_algorithm(plugin, variable->name, &collective);
    for (size_t i = 0; algorithm && i < COUNT_OF(algorithm->needs) && algorithm->needs[i].name;
         i++) {
        char name[NAME_ROOM];
        plugin_expand(name, algorithm->needs[i].name, collective);
        add(needs, report, name, algorithm->needs[i].value, NEED_MOSTLY);
    }
    if (needs->count && waived(report, plugin))
        needs->count = 0;
}

bool needs_algorithm_is_met(const struct report *report, const struct plugin *plugin,
                            const struct report *in_force, const char *name, uint64_t bytes)
{
    enum collective collective;
    struct choice choice;
    const struct mpit_parameter *parameter = plugin_parameter(plugin, name, &collective);
    const struct variable *algorithm =
        parameter && parameter->read_by ? variable_for_algorithm(report, plugin, collective) : NULL;
    if (!algorithm)
        return true;
    const struct setting *changed = history_setting_at(in_force, algorithm->name, bytes);
    return value_name(algorithm, changed ? changed->value : algorithm->value, &choice) &&
           text_in_list(parameter->read_by, choice.name);
}
