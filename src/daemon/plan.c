#include "daemon/plan.h"

#include "daemon/trials.h"
#include "daemon/validate.h"
#include "model/comms.h"
#include "model/history.h"
#include "util/base.h"
#include "vars/variable.h"

struct planner {
    struct plan *plan;
    struct change *change;
    struct report job; /* borrows the record's rows, with the communicators as they are now */
    struct validation validation;
};

#define ALONE "a single rank runs no collective algorithm and has nobody to agree with"
#define REFUSE(planner, ...) (error_set(&(planner)->validation.why, __VA_ARGS__), REFUSED)

/* For a range, at its start; for all sizes, apart from any ranges. */
static const char *value_in(const struct report *in_force, const struct variable *variable,
                            const char *sizes)
{
    const struct setting *setting =
        sizes ? history_setting_at(in_force, variable->name, sizes_of(sizes).from)
              : history_setting(in_force, variable->name);
    return setting ? setting->value : variable->value;
}

static void add_setting(struct planner *planner, struct setting setting)
{
    setting.change = planner->change->id;
    report_add_copy(&planner->plan->change, TABLE_settings, &setting);
}

static enum validity choose_comm(struct planner *planner, const char *typed)
{
    const struct job *job = planner->job.jobs.rows;
    if (planner->validation.record->host->handshake->verdict == HANDSHAKE_SESSIONS)
        return REFUSE(planner,
                      "this job started MPI with MPI_Session_init, so there is no call at which "
                      "all its ranks can agree; give the setting at launch with mpit-run -s");
    if (planner->validation.record->host->handshake->verdict != HANDSHAKE_COMPLETE)
        return REFUSE(planner,
                      "some of this job's ranks lack the shim, or missed the handshake, so "
                      "they cannot agree on a change; give the setting at launch with mpit-run -s");
    const char *obstacle = validate_obstacle(&planner->job, NOTE_NO_CHANGES);
    if (obstacle)
        return REFUSE(planner, "%s; give the setting at launch with mpit-run -s", obstacle);
    const struct comm *comm =
        typed ? comm_resolve(&planner->job, typed, &planner->validation.why) : NULL;
    if (typed && !comm)
        return REFUSED;
    planner->validation.comm = comm;
    planner->plan->order.job_wide = !comm;
    planner->change->comm = comm ? report_text(&planner->plan->change, comm->id) : NULL;
    planner->change->ranks = comm ? comm->size : job->ranks;
    if (comm && comm->freed)
        return REFUSE(planner, "the program has freed communicator %.100s", typed);
    if (comm && !comm->switchable && comm->size != 1)
        return REFUSE(planner,
                      "%.100s is an intercommunicator or has ranks from another job, and "
                      "those cannot be switched safely",
                      typed);
    return GO_AHEAD;
}

static enum validity read_setting(struct planner *planner, const struct setting *typed,
                                  const struct report *before)
{
    struct mpit_error *why = &planner->validation.why;
    char value[VALUE_ROOM];
    struct sizes sizes;
    const struct variable *variable = variable_resolve(
        &planner->job, &planner->validation.record->plugin, text_or(typed->name, ""), why);
    if (!variable || value_parse(variable, text_or(typed->value, ""), value, why) < 0 ||
        sizes_parse(&sizes, typed->sizes, why) < 0)
        return REFUSED;
    struct phrase spelt = sizes_spelt(sizes);
    const char *range = sizes_are_all(sizes) ? NULL : spelt.s;
    FOR_EACH (twice, planner->plan->change.settings) {
        if (!same(twice->name, variable->name) || !sizes_overlap(sizes_of(twice->sizes), sizes))
            continue;
        if (same(twice->value, value) && same(twice->sizes, range))
            return GO_AHEAD;
        return REFUSE(planner, "%s is given twice, with %s", variable->name,
                      same(twice->sizes, range) ? "different values" : "sizes that overlap");
    }
    add_setting(planner, (struct setting){0, variable->name, value,
                                          value_in(before, variable, range), range});
    return GO_AHEAD;
}

/* Fills in the plan's settings, both as rows and in its order. */
static enum validity plan_settings(struct planner *planner, const struct setting *typed,
                                   size_t count, const struct report *before)
{
    struct plan *plan = planner->plan;
    struct report after = {0};
    enum validity validity = GO_AHEAD;
    if (!count || count > ORDER_SETTINGS)
        return REFUSE(planner, "one change takes from 1 to %d settings", ORDER_SETTINGS);
    for (size_t i = 0; validity == GO_AHEAD && i < count; i++)
        validity = read_setting(planner, &typed[i], before);
    if (validity != GO_AHEAD)
        plan->change.settings.count = 0;
    report_merge(&after, &plan->change, PART_CHANGES);
    report_merge(&after, before, PART_CHANGES);
    planner->validation.values = &after;
    for (size_t i = 0; validity == GO_AHEAD && i < plan->change.settings.count; i++) {
        const struct setting *setting = &plan->change.settings.rows[i];
        const struct variable *variable = variable_find(&planner->job, setting->name);
        struct order_setting *ordered = &plan->order.settings[plan->order.count++];
        validate_describe(&planner->validation, variable, setting->value, ordered);
        ordered->sizes = sizes_of(setting->sizes);
        ordered->stamp = (uint32_t)planner->change->id;
        validity = validate_setting(&planner->validation, variable, ordered);
    }
    planner->validation.values = NULL;
    report_free(&after);
    return validity;
}

static enum validity plan_set(struct planner *planner, const struct request *request)
{
    struct report before = {0};
    enum validity validity = choose_comm(planner, request->comm);
    history_in_force(&planner->job, (struct history_scope){.comm = planner->validation.comm},
                     &before);
    if (validity == GO_AHEAD)
        validity = plan_settings(planner, request->settings.rows, request->settings.count, &before);
    if (!planner->plan->change.settings.count) { /* the log then shows them as they were typed */
        for (size_t i = 0; i < LESSER(request->settings.count, ORDER_SETTINGS); i++)
            add_setting(planner, request->settings.rows[i]);
    }
    if (validity == GO_AHEAD && planner->change->ranks == 1)
        validity = REFUSE(planner, ALONE);
    report_free(&before);
    return validity;
}

/* Each candidate is judged as the change that would make it last. */
static enum validity plan_trial(struct planner *planner, const struct request *request)
{
    struct plan *plan = planner->plan;
    struct mpit_error *why = &planner->validation.why;
    struct report before = {0};
    struct order order = {0};
    if (!request->trial || !request->comm)
        return REFUSE(planner, "a trial needs its terms and a communicator");
    if (choose_comm(planner, request->comm) != GO_AHEAD ||
        trials_order(&order, request->trial, why) < 0)
        return REFUSED;
    enum validity validity = planner->change->ranks == 1 ? REFUSE(planner, ALONE) : GO_AHEAD;
    history_in_force(&planner->job, (struct history_scope){.comm = planner->validation.comm},
                     &before);
    planner->validation.force = false;
    const struct setting *typed = request->settings.rows;
    for (size_t first = 0, end = 0; validity == GO_AHEAD && first < request->settings.count;
         first = end) {
        while (end < request->settings.count && typed[end].change == typed[first].change)
            end++;
        validity = plan_settings(planner, typed + first, end - first, &before);
        if (validity == GO_AHEAD &&
            trials_enter(&order, typed[first].change, &plan->order, why) < 0)
            validity = REFUSED;
        plan->change.settings.count = plan->order.count = 0;
    }
    plan->order = order;
    report_free(&before);
    return validity;
}

/* Each variable goes back to what the same layer held before, under that change's old stamp, so
 * that a communicator's own value shows again when a job-wide one is taken back. */
static enum validity plan_undo(struct planner *planner)
{
    struct plan *plan = planner->plan;
    const struct change *undone = history_last_in_force(&planner->job);
    if (!undone)
        return REFUSE(planner, "there is no change to take back");
    planner->change->undoes = undone->id;
    if (choose_comm(planner, undone->comm) != GO_AHEAD)
        return REFUSED;

    const struct comm *comm = planner->validation.comm;
    struct report layer = {0}, after = {0};
    history_in_force(&planner->job, (struct history_scope){comm, comm != NULL, true, undone->id},
                     &layer);
    history_in_force(&planner->job, (struct history_scope){comm, false, false, undone->id}, &after);
    FOR_EACH (setting, planner->job.settings) {
        const struct variable *variable =
            setting->change == undone->id ? variable_find(&planner->job, setting->name) : NULL;
        if (!variable || plan->order.count == ORDER_SETTINGS)
            continue;
        const struct setting *earlier = history_setting_for(&layer, variable->name, setting->sizes);
        struct order_setting *ordered = &plan->order.settings[plan->order.count++];
        validate_describe(&planner->validation, variable,
                          earlier ? earlier->value : variable->value, ordered);
        ordered->sizes = sizes_of(setting->sizes);
        if (earlier && history_change(&planner->job, earlier->change)
                           ->forced) { /* lifts the same conditions */
            planner->validation.force = true;
            planner->validation.values = &after;
            validate_setting(&planner->validation, variable, ordered);
            planner->validation.values = NULL;
        }
        ordered->withdraw = !earlier;
        ordered->stamp = earlier ? (uint32_t)earlier->change : 0;
        add_setting(planner,
                    (struct setting){0, variable->name, value_in(&after, variable, setting->sizes),
                                     setting->value, setting->sizes});
    }
    report_free(&layer);
    report_free(&after);
    return GO_AHEAD;
}

/* The ranks may have had a forced change that no log holds, from a worker that has died. A trial's
 * number only has to differ from those of the trials that ranks still remember. */
static int64_t next_id(const struct report *job, int64_t ordered, bool is_trial)
{
    if (is_trial)
        return (uint32_t)hash_mix((uint64_t)clock_ns(), (uint64_t)ordered) | UINT32_C(1) << 31;
    int64_t last = job->changes.count ? job->changes.rows[job->changes.count - 1].id : 0;
    FOR_EACH (comm, job->comms)
        last = GREATER(last, comm->job_change);
    return GREATER(last, is_trial_id(ordered) ? 0 : ordered) + 1;
}

void plan_make(struct plan *plan, const struct record *record, const struct report *comms,
               const struct request *request)
{
    memset(plan, 0, sizeof *plan);
    struct planner planner = {plan, REPORT_ADD(&plan->change, changes), record->known,
                              .validation = {.record = record, .force = request->force}};
    planner.validation.comms = &planner.job;
    planner.change->time = clock_wall();
    planner.change->forced = request->force;
    planner.job.comms = comms->comms;
    bool is_trial = request->verb == VERB_TRY;
    planner.change->id =
        next_id(&planner.job, record->host->members[0].page->order_change, is_trial);
    planner.change->tuned_in = report_text(&plan->change, request->tuned_in);
    if (request->remark)
        buffer_printf(&planner.validation.limits, "%.500s", request->remark);

    enum validity validity = is_trial                     ? plan_trial(&planner, request)
                             : request->verb == VERB_UNDO ? plan_undo(&planner)
                                                          : plan_set(&planner, request);
    if (plan->change.failed || comms->failed)
        validity = REFUSE(&planner, "mpitd is out of memory");
    if (validity != GO_AHEAD) {
        planner.change->outcome = validity == REFUSED ? OUTCOME_REFUSED : OUTCOME_NEEDS_RESTART;
        planner.change->ranks_changed = 0;
    }
    planner.change->reason =
        report_text(&plan->change, validity == GO_AHEAD ? planner.validation.limits.data
                                                        : planner.validation.why.text);

    buffer_free(&planner.validation.limits);
}
