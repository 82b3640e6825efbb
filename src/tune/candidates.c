/* The candidates for a target: each algorithm as it is, then each with one parameter varied. */
#include "model/comms.h"
#include "model/history.h"
#include "tune/tune.h"
#include "util/base.h"
#include "vars/needs.h"
#include "vars/variable.h"

#define VALIDATION_TIMEOUT 5.0

struct candidate_maker {
    struct tuner *tuner;
    struct target *target;
    const struct variable *algorithm;
    struct report in_force;
    size_t count;
    const char *sizes;
};

/* The daemon judges each as it would a change, and so turns down what is known to be harmful. */
static void offer(struct candidate_maker *maker, const char *algorithm, const char *parameter,
                  const char *value)
{
    struct tuner *tuner = maker->tuner;
    struct report candidate = {0}, reply = {0};
    int64_t number = (int64_t)maker->count;
    if (maker->count == TRIAL_CANDIDATES || tune_seconds_left(tuner) <= 0)
        return;
    *REPORT_ADD(&candidate, settings) =
        (struct setting){number, maker->algorithm->name, algorithm, NULL, maker->sizes};
    if (parameter)
        *REPORT_ADD(&candidate, settings) =
            (struct setting){number, parameter, value, NULL, maker->sizes};
    struct request request = {.verb = VERB_SET,
                              .comm = maker->target->group.ids[0],
                              .timeout = LESSER(VALIDATION_TIMEOUT, tune_seconds_left(tuner)),
                              .dry_run = true,
                              .settings = settings_in(&candidate)};
    const struct change *change = daemon_change(tuner->ref.id, &request, &reply);
    if (dry_run_passed(&reply)) {
        report_merge(&maker->target->tried, &candidate, PART_CHANGES);
        maker->count++;
    } else {
        maker->target->problem = report_text(&tuner->told, change->reason);
    }
    report_free(&candidate);
    report_free(&reply);
}

/* A value from the launch may be lying dormant. */
static bool is_in_force(const struct candidate_maker *maker, const struct variable *variable,
                        const char *value)
{
    const struct setting *changed =
        history_setting_at(&maker->in_force, variable->name, maker->target->sizes.from);
    if (changed || !same(variable->value, value))
        return changed && same(changed->value, value);
    struct needs needs;
    needs_of(&needs, &maker->tuner->job, &maker->tuner->plugin, variable, value);
    for (size_t i = 0; variable == maker->algorithm && i < needs.count; i++) {
        if (!same(needs.rows[i].variable->value, needs.rows[i].value))
            return false;
    }
    return true;
}

static void vary(struct candidate_maker *maker, const struct variable *variable,
                 const struct mpit_tunable *tunable)
{
    const struct target *target = maker->target;
    enum collective collective;
    struct choice choice;
    const struct mpit_parameter *parameter =
        plugin_parameter(&maker->tuner->plugin, variable->name, &collective);
    if (!parameter || collective != target->collective || !parameter->read_by)
        return;
    for (const char *at = maker->algorithm->choices; choice_next(&at, &choice);) {
        const char *rest = tunable->values;
        for (; *rest && choice.number && text_in_list(parameter->read_by, choice.name);
             rest += strcspn(rest, ","), rest += *rest == ',') {
            int64_t value = strtoll(rest, NULL, 10);
            bool matters = tunable->is_bytes ? (uint64_t)value < target->sizes.from ||
                                                   sizes_are_all(target->sizes)
                                             : value < target->group.ranks;
            if (matters && !is_in_force(maker, variable, text_number(value).s))
                offer(maker, text_number(choice.number).s, variable->name, text_number(value).s);
        }
    }
}

size_t tune_list_candidates(struct tuner *tuner, struct target *target)
{
    struct report now = {0};
    struct choice choice;
    struct phrase sizes = sizes_spelt(target->sizes);
    struct candidate_maker maker = {
        tuner, target, variable_for_algorithm(&tuner->job, &tuner->plugin, target->collective),
        .count = 1, .sizes = sizes_are_all(target->sizes) ? NULL : sizes.s};
    if (maker.algorithm && tune_read(tuner, &now, PART_COUNTERS | PART_CHANGES)) {
        history_in_force(&now,
                         (struct history_scope){.comm = comm_with_id(&now, target->group.ids[0])},
                         &maker.in_force);
        for (const char *at = maker.algorithm->choices; choice_next(&at, &choice);) {
            if (!is_in_force(&maker, maker.algorithm, text_number(choice.number).s))
                offer(&maker, text_number(choice.number).s, NULL, NULL);
        }
        FOR_EACH (variable, tuner->job.variables) {
            const struct mpit_tunable *tunable =
                PLUGIN_ROW(&tuner->plugin, tunables, variable->name);
            if (tunable && !variable->synonym_of)
                vary(&maker, variable, tunable);
        }
    }
    if (maker.count > 1)
        target->problem = NULL;
    report_free(&maker.in_force);
    report_free(&now);
    return maker.count;
}
