#include "vars/effect.h"

#include "util/base.h"
#include "vars/variable.h"

static const char *const names[] = {
    [MPIT_UNKNOWN] = "unknown",   [MPIT_CONSTANT] = "constant", [MPIT_BEFORE_INIT] = "before-init",
    [MPIT_NEW_COMM] = "new-comm", [MPIT_LIVE] = "live",
};

const char *effect_name(enum mpit_effect effect)
{
    return names[effect < COUNT_OF(names) ? effect : MPIT_UNKNOWN];
}

bool effect_parse(const char *name, enum mpit_effect *effect)
{
    for (*effect = MPIT_LIVE; *effect > MPIT_UNKNOWN && !same(names[*effect], name);)
        --*effect;
    return same(names[*effect], name);
}

static struct known_effect finding(enum mpit_effect effect, const char *evidence, const char *why)
{
    return (struct known_effect){effect, effect ? evidence : NULL, why, NULL};
}

struct known_effect effect_measured(unsigned seen)
{
    /* The first row that has any of the marks. A later read is not enough for `live`: the library
     * may have built something from the value before. */
    static const struct {
        unsigned marks;
        enum mpit_effect effect;
        const char *why;
    } verdicts[] = {
        {SEEN_CRASH, MPIT_UNKNOWN, "crashed the process that watched it"},
        {SEEN_HARM, MPIT_BEFORE_INIT, "broke a running job when it was changed"},
        {SEEN_INIT, MPIT_UNKNOWN,
         "is read in MPI_Init and again later, so a change may not be safe"},
        {SEEN_SETUP, MPIT_UNKNOWN, "is read more on first use, so a change may not be safe"},
        {SEEN_OBJECTS, MPIT_UNKNOWN, "is read when a window or a file is opened"},
        {SEEN_FINALIZE, MPIT_UNKNOWN, "is read in MPI_Finalize"},
    };
    if (seen & SEEN_REFUSED)
        return finding(MPIT_BEFORE_INIT, "mpi_t", "cannot be written once MPI_Init has returned");
    if (seen == SEEN_INIT)
        return finding(MPIT_BEFORE_INIT, "measured", "was read in MPI_Init, and never again");
    for (size_t i = 0; i < COUNT_OF(verdicts); i++) {
        if (seen & verdicts[i].marks)
            return finding(verdicts[i].effect, "measured", verdicts[i].why);
    }
    if (!(seen & (SEEN_CALLS | SEEN_COMM)))
        return finding(MPIT_UNKNOWN, NULL, "was never read while it was watched");
    if (!(seen & SEEN_SAFE))
        return finding(MPIT_UNKNOWN, NULL, "is read after MPI_Init, but no change was tried");
    return seen & SEEN_CALLS
               ? finding(MPIT_LIVE, "measured",
                         "was read as calls were made, and changing it kept results right")
               : finding(MPIT_NEW_COMM, "measured",
                         "was read as communicators were made, and changing it kept results right");
}

bool effect_contradicted(enum mpit_effect effect, unsigned seen)
{
    bool read = seen & (SEEN_INIT | SEEN_COMM | SEEN_SETUP | SEEN_CALLS);
    if (effect == MPIT_LIVE)
        return seen & SEEN_HARM ||
               (read && !(seen & (SEEN_SETUP | SEEN_CALLS | SEEN_OBJECTS | SEEN_FINALIZE)));
    if (effect == MPIT_NEW_COMM)
        return seen & SEEN_HARM || (read && !(seen & SEEN_COMM));
    if (effect == MPIT_CONSTANT)
        return read;
    return effect != MPIT_UNKNOWN && effect_measured(seen).effect >= MPIT_NEW_COMM;
}

static struct known_effect by_route(const struct plugin *plugin, const char *name)
{
    const struct mpit_algorithm *algorithm = plugin_algorithm(plugin, name, NULL);
    const struct mpit_parameter *parameter =
        algorithm ? NULL : plugin_parameter(plugin, name, NULL);
    if (!algorithm && !parameter)
        return finding(MPIT_UNKNOWN, NULL, "");
    return (algorithm ? algorithm->route : parameter->route) == MPIT_ROUTE_TWIN
               ? finding(MPIT_NEW_COMM, "rule", "is copied into a communicator as it is made")
               : finding(MPIT_LIVE, "rule", "is read as each collective is called");
}

bool effect_is_held_anyway(const struct plugin *plugin, const struct variable *variable)
{
    return same(variable->scope, "constant") && plugin->ops->constant_scope_is_settable &&
           plugin->ops->storage && plugin_algorithm(plugin, variable->name, NULL);
}

static struct known_effect by_mpi_t(const struct plugin *plugin, const struct variable *variable)
{
    bool told = same(variable->evidence, "mpi_t"), constant = same(variable->scope, "constant");
    if ((told && same(variable->effect, names[MPIT_CONSTANT])) ||
        (constant && !plugin->ops->constant_scope_is_settable))
        return finding(MPIT_CONSTANT, "mpi_t", "is fixed: the library takes no setting for it");
    if (constant || same(variable->scope, "readonly"))
        return finding(MPIT_BEFORE_INIT, "mpi_t",
                       "is read-only in MPI_T, so only the environment or a file can set it");
    return told ? effect_measured(SEEN_REFUSED) : finding(MPIT_UNKNOWN, NULL, "");
}

static const struct mpit_rule *rule_in(const struct plugin *plugin, const struct mpit_rule *rule,
                                       const struct variable *variable)
{
    for (; rule && rule->name; rule++) {
        if ((!rule->type || same(rule->type, variable->type)) &&
            plugin_row_fits(plugin, rule->name, rule->versions, variable->name, NULL))
            return rule;
    }
    return NULL;
}

static struct known_effect by_rule(const struct plugin *plugin, const struct variable *variable)
{
    const struct mpit_rule *rule = rule_in(plugin, plugin->ops->rules, variable);
    if (rule || (rule = rule_in(plugin, plugin->ops->inherited_rules, variable)))
        return (struct known_effect){rule->effect, rule->effect ? "rule" : NULL,
                                     text_or(rule->why, "has a rule in the plugin"), rule->source};
    if (plugin_set_has(plugin, plugin->ops->untouchable, variable->name))
        return finding(MPIT_BEFORE_INIT, "rule", "can crash a running job that touches it");
    return finding(MPIT_UNKNOWN, NULL, NULL);
}

struct known_effect effect_of(const struct plugin *plugin, const struct measured *measured,
                              const struct variable *variable)
{
    if (effect_is_held_anyway(plugin, variable))
        return by_route(plugin, variable->name);
    struct known_effect told = by_mpi_t(plugin, variable);
    if (told.effect)
        return told;
    struct known_effect found = by_route(plugin, variable->name);
    if (!found.effect)
        found = by_rule(plugin, variable);

    const struct measurement *taken = measured ? measured_find(measured, variable->name) : NULL;
    bool forbidden = taken && taken->seen & (SEEN_REFUSED | SEEN_HARM);
    if (found.why && !(forbidden && found.effect >= MPIT_NEW_COMM))
        return found;
    return taken ? effect_measured(taken->seen)
                 : finding(MPIT_UNKNOWN, NULL, "has no rule and has not been measured");
}

void effect_fill_from(struct report *report, const struct plugin *plugin,
                      const struct measured *measured)
{
    FOR_EACH (variable, report->variables) {
        const struct variable *present =
            variable->synonym_of ? variable_find(report, variable->synonym_of) : NULL;
        struct known_effect found = effect_of(plugin, measured, present ? present : variable);
        variable->effect = effect_name(found.effect);
        variable->evidence = found.evidence;
    }
}

void effect_fill(struct report *report, const struct plugin *plugin)
{
    struct measured measured = {0};
    if (report->jobs.count)
        measured_load(&measured, plugin, report->jobs.rows);
    effect_fill_from(report, plugin, &measured);
    measured_free(&measured);
}
