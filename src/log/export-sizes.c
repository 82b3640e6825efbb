/* Settings for ranges of sizes, in a form that has one value for each variable. */
#include "log/export-state.h"
#include "model/history.h"
#include "model/sizes.h"
#include "model/value.h"
#include "net/page.h"
#include "util/base.h"
#include "vars/needs.h"

#define RARE 0.01 /* of a collective's calls and of its bytes, like those that set a program up */

static void count_calls(double counts[SIZE_CLASSES], const struct call *call)
{
    struct choice size_class;
    if (!call->sizes && call->count > 0)
        counts[0] += (double)call->count;
    for (const char *at = call->sizes; choice_next(&at, &size_class);)
        counts[size_class_of((uint64_t)size_class.number)] += strtod(size_class.name, NULL);
}

/* A bit for each size class that matters in the job; for all, if it has made no such call. */
static uint32_t classes_in_use(const struct report *job, enum collective collective)
{
    double counts[SIZE_CLASSES] = {0}, calls = 0, bytes = 0;
    FOR_EACH (call, job->calls) {
        if (collective_named(call->name) == collective)
            count_calls(counts, call);
    }
    for (unsigned each = 0; each < SIZE_CLASSES; each++) {
        calls += counts[each];
        bytes += counts[each] * (double)(sizes_of_class(each).from + 1);
    }
    uint32_t classes = 0;
    for (unsigned each = 0; each < SIZE_CLASSES; each++) {
        if (counts[each] >= RARE * calls ||
            counts[each] * (double)(sizes_of_class(each).from + 1) >= RARE * bytes)
            classes |= 1U << each;
    }
    return classes;
}

static bool is_in_use(uint32_t classes, struct sizes band)
{
    for (unsigned each = 0; each < SIZE_CLASSES; each++) {
        if (classes >> each & 1 && sizes_overlap(sizes_of_class(each), band))
            return true;
    }
    return false;
}

const struct setting *export_one_value(struct final_state *state, const struct report *in_force,
                                       const struct variable *variable)
{
    const char *name = variable->name, *value = NULL;
    enum collective collective = COLLECTIVE_NONE;
    if (!plugin_algorithm(state->plugin, name, &collective))
        plugin_parameter(state->plugin, name, &collective);
    uint32_t classes = classes_in_use(state->job, collective);
    const struct setting *ranged = NULL;
    bool differs = false;
    for (struct sizes band = {0}; band.from != UINT64_MAX; band.from = band.before) {
        band.before = history_band_end(in_force, band.from);
        if (!is_in_use(classes, band) ||
            !needs_algorithm_is_met(state->job, state->plugin, in_force, name, band.from))
            continue;
        const struct setting *setting = history_setting_at(in_force, name, band.from);
        const char *here = text_or(setting ? setting->value : variable->value, "unknown");
        differs |= value && !same(value, here);
        value = here;
        ranged = setting && setting->sizes ? setting : ranged;
    }
    if (differs)
        report_note(
            &state->report, "missing",
            "the size ranges of %s are left out: no one value serves all the job's calls; "
            "mpit-replay --final keeps them%s",
            name, export_rule_has_sizes(state->plugin, name) ? ", and so does --format rules" : "");
    else if (ranged)
        report_note(
            &state->report, "note",
            "%s was %s%s, and wherever else it counted in the job; here it holds for all sizes",
            name, value_describe(variable, value).s, sizes_suffix(ranged->sizes).s);
    else
        report_note(&state->report, "note",
                    "the size ranges of %s are left out: they counted for next to no call", name);
    return differs ? NULL : ranged;
}
