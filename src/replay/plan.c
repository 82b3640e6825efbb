#include "replay/plan.h"

#include <inttypes.h>

#include "launch/recorded.h"
#include "model/history.h"
#include "model/sizes.h"
#include "model/value.h"
#include "net/page.h"
#include "replay/environment.h"
#include "util/base.h"
#include "vars/job-settings.h"
#include "vars/needs.h"
#include "vars/variable.h"

static const char *by_name(const struct variable *variable, const char *value,
                           struct choice *choice)
{
    return value_name(variable, value, choice) ? choice->name : value;
}

static bool is_overridden(const struct replay *replay, const struct variable *variable)
{
    FOR_EACH (setting, replay->overrides.settings) {
        if (variable_resolve(&replay->library, &replay->plugin, setting->name, NULL) == variable)
            return true;
    }
    return false;
}

/* Adds a recorded setting as the new library knows it. Values travel by name, because versions
 * number their algorithms differently. False if it is overridden or cannot travel. */
static bool carry(struct replay *replay, struct report *to, const struct setting *setting,
                  int64_t change)
{
    struct mpit_error why = {"the log does not have the value that it was given"};
    struct choice then, now;
    char value[VALUE_ROOM];
    const char *name = text_or(setting->name, "");
    const char *recorded = by_name(variable_find(&replay->job, name), setting->value, &then);
    const struct variable *variable =
        variable_resolve(&replay->library, &replay->plugin, name, &why);
    if (variable && is_overridden(replay, variable))
        return false;
    bool is_text = variable && same(variable->type, "string");
    if (!variable || !recorded || (!is_text && value_parse(variable, recorded, value, &why) < 0)) {
        report_note_once(&replay->remarks, "drift", "%s is left out: %s", name, why.text);
        return false;
    }
    if (!same(variable->name, name))
        report_note_once(&replay->remarks, "renamed", "%s is now %s", name, variable->name);
    report_add_copy(to, TABLE_settings,
                    &(struct setting){change, variable->name,
                                      is_text ? recorded : by_name(variable, value, &now), NULL,
                                      setting->sizes});
    return true;
}

static bool site_still_gives(const struct replay *replay, const struct plugin *recorded,
                             const struct setting *setting)
{
    const struct variable *now = variable_find(&replay->library, setting->name);
    return now && job_has_from_site(&replay->plugin, now) && same(now->value, setting->value) &&
           job_has_from_site(recorded, variable_find(&replay->job, setting->name));
}

/* What is set here and now, and was not then, goes back to the value that the job had. */
static void plan_environment(struct replay *replay)
{
    struct report then = {0}, now = {0};
    struct plugin recorded = plugin_find(replay->job.jobs.rows[0].library_text);
    job_launch_settings(&replay->job, &recorded, &then);
    job_launch_settings(&replay->library, &replay->plugin, &now);
    FOR_EACH (setting, then.settings) {
        /* Some variables exist only once MPI_Init has run. */
        bool is_unlisted = !variable_find(&replay->library, setting->name);
        if (site_still_gives(replay, &recorded, setting))
            carry(replay, &replay->from_site, setting, 0);
        else if (!(is_unlisted && replay_has_restored(replay, setting->name)))
            carry(replay, &replay->environment, setting, 0);
    }
    FOR_EACH (setting, now.settings) {
        const struct variable *variable = variable_spelt(&replay->job, &recorded, setting->name);
        if (history_setting(&replay->environment, setting->name) ||
            history_setting(&then, setting->name))
            continue;
        if (variable && variable->value && !same(variable->value, setting->value))
            carry(replay, &replay->environment,
                  &(struct setting){.name = variable->name, .value = variable->value}, 0);
    }
    report_free(&then);
    report_free(&now);
}

static void list_new_defaults(struct replay *replay)
{
    FOR_EACH (then, replay->job.variables) {
        const struct variable *now =
            then->name && !then->synonym_of
                ? variable_spelt(&replay->library, &replay->plugin, then->name)
                : NULL;
        if (!now || !now->default_value || !then->default_value || same(then->effect, "constant") ||
            strchr(then->default_value, '/') || /* where the library is installed */
            history_setting(&replay->environment, now->name) || is_overridden(replay, now))
            continue;
        struct choice old, new;
        const char *was = by_name(then, then->default_value, &old),
                   *is = by_name(now, now->default_value, &new);
        bool both_named = was != then->default_value && is != now->default_value;
        if (both_named ? !same(was, is) : !same(then->default_value, now->default_value))
            report_note_once(&replay->remarks, "drift",
                             "%s has a new default: %.80s, where it was %.80s", now->name,
                             *is ? is : "\"\"", *was ? was : "\"\"");
    }
}

/* Adds a change to the script, with those of `settings` that belong to `source` (0 for all). */
static void add_step(struct replay *replay, struct change change, struct landing landing,
                     const struct report *settings, int64_t source)
{
    bool any = false;
    FOR_EACH (setting, settings->settings) {
        if (!source || setting->change == source)
            any |= carry(replay, &replay->script, setting, change.id);
    }
    if (!any)
        return;
    change.forced &= replay->trusted;
    landing.change = change.id;
    report_add_copy(&replay->script, TABLE_changes, &change);
    report_add_copy(&replay->script, TABLE_landings, &landing);
}

/* A job-wide change that communicators took one by one is replayed on each of those by itself. */
static void plan_timeline(struct replay *replay)
{
    const struct report *job = &replay->job;
    int64_t spare_id = INT32_MAX;
    FOR_EACH (landing, job->landings) {
        const struct change *change = history_change(job, landing->change);
        if (!change || !landing->comm)
            continue;
        bool follows = landing > job->landings.rows && landing[-1].change == change->id;
        bool precedes = landing + 1 < job->landings.rows + job->landings.count &&
                        landing[1].change == change->id;
        struct change step = *change;
        if (!change->comm && (follows || precedes || change->outcome == OUTCOME_PARTIAL)) {
            step =
                (struct change){.id = spare_id++, .comm = landing->comm, .forced = change->forced};
            report_note_once(&replay->remarks, "replay",
                             "change %" PRId64
                             " reached communicators one by one, and is replayed only on those",
                             change->id);
        }
        add_step(replay, step, *landing, job, change->id);
    }
    FOR_EACH (change, job->changes) {
        if (change->outcome == OUTCOME_UNKNOWN)
            report_note_once(&replay->remarks, "drift",
                             "change %" PRId64 " is left out: its outcome was never known",
                             change->id);
    }
}

/* An algorithm that suits only some calls needs the shim's care, so it cannot go in at launch. */
static bool needs_the_shim(const struct replay *replay, const struct report *in_force)
{
    FOR_EACH (setting, in_force->settings) {
        struct choice choice;
        const char *value =
            by_name(variable_find(&replay->job, setting->name), setting->value, &choice);
        if (setting->sizes || plugin_restriction(&replay->plugin, setting->name, value) ||
            plugin_parameter(&replay->plugin, setting->name, NULL))
            return true;
    }
    return false;
}

/* The communicator on which the last job-wide change was agreed. */
static const char *carrier(const struct report *job)
{
    const char *comm = "world";
    FOR_EACH (landing, job->landings) {
        const struct change *change = history_change(job, landing->change);
        if (change && !change->comm && change->outcome == OUTCOME_APPLIED && landing->comm)
            comm = landing->comm;
    }
    return comm;
}

/* A parameter outlives the algorithm that it came with, and could not be set again without it. */
static bool is_read(const struct replay *replay, const struct report *in_force,
                    const struct setting *setting)
{
    struct sizes sizes = sizes_of(setting->sizes);
    for (uint64_t bytes = sizes.from; bytes < sizes.before;
         bytes = history_band_end(in_force, bytes)) {
        if (needs_algorithm_is_met(&replay->job, &replay->plugin, in_force, setting->name, bytes))
            return true;
    }
    return false;
}

/* What to set again, oldest first. A communicator needs its own settings, and those job-wide ones
 * that have since taken some of their sizes. */
static void list_final(const struct replay *replay, const struct comm *comm, struct report *out)
{
    struct report in_force = {0};
    history_in_force(&replay->job, (struct history_scope){.comm = comm}, &in_force);
    for (size_t i = in_force.settings.count; i-- > 0;) {
        const struct setting *setting = &in_force.settings.rows[i];
        const struct change *change = history_change(&replay->job, setting->change);
        if ((!comm || change->comm || history_setting_newest(out, setting->name)) &&
            (!replay->only_tuned || change->tuned_in) && is_read(replay, &in_force, setting))
            report_add_copy(out, TABLE_settings, setting);
    }
    report_free(&in_force);
}

/* Makes one step of as many of the job's changes as can go together, and so on at the next call.
 * Gives the first call that is left free. */
static int64_t add_steps(struct replay *replay, const char *comm, struct landing landing,
                         const struct report *settings)
{
    struct report step = {0};
    const struct setting *rows = settings->settings.rows;
    for (size_t i = 0, count = settings->settings.count; i < count; i++) {
        const char *tuned_in = history_change(&replay->job, rows[i].change)->tuned_in;
        ((struct setting *)report_add_copy(&step, TABLE_settings, &rows[i]))->change = 0;
        bool goes_on = i + 1 < count;
        for (size_t next = i + 1; next < count && rows[next].change == rows[i + 1].change &&
                                  rows[next].change != rows[i].change;
             next++)
            goes_on &= step.settings.count + next - i <= ORDER_SETTINGS &&
                       same(tuned_in, history_change(&replay->job, rows[next].change)->tuned_in) &&
                       !history_clashes(&step, &(struct setting){.name = rows[next].name,
                                                                 .sizes = rows[next].sizes});
        if (goes_on)
            continue;
        int64_t id = (int64_t)replay->script.changes.count + 1;
        add_step(replay, (struct change){.id = id, .comm = comm, .tuned_in = tuned_in}, landing,
                 &step, 0);
        landing.call++;
        report_free(&step);
    }
    return landing.call;
}

static void plan_final_state(struct replay *replay)
{
    const struct report *job = &replay->job;
    struct report job_wide = {0};
    struct landing carried = {.comm = carrier(job), .call = 1};
    list_final(replay, NULL, &job_wide);
    if (replay->only_tuned || needs_the_shim(replay, &job_wide)) {
        carried.call = add_steps(replay, NULL, carried, &job_wide);
    } else {
        FOR_EACH (setting, job_wide.settings)
            carry(replay, &replay->launch, setting, 0);
    }
    FOR_EACH (comm, job->comms) {
        struct report own = {0};
        list_final(replay, comm, &own);
        add_steps(replay, comm->id,
                  same(comm->id, carried.comm) ? carried
                                               : (struct landing){.comm = comm->id, .call = 1},
                  &own);
        report_free(&own);
    }
    report_free(&job_wide);
}

int replay_plan(struct replay *replay, struct mpit_error *err)
{
    const struct job *then = replay->job.jobs.rows, *now = replay->library.jobs.rows;
    replay->plugin = plugin_find(now->library_text);
    FOR_EACH (setting, replay->overrides.settings) {
        const char *name = setting->name;
        bool is_own = plugin_without_prefix(&replay->plugin, name) != name;
        if (!variable_resolve(&replay->library, &replay->plugin, name, err) &&
            !(is_own ? plugin_read_outside_ranks(&replay->plugin, name) : recorded_name(name)))
            return -1; /* mpit-run checks the others */
    }
    report_add_copy(&replay->script, TABLE_jobs, then);
    if (!replay->only_tuned)
        plan_environment(replay);
    if (replay->final)
        plan_final_state(replay);
    else
        plan_timeline(replay);
    report_merge(&replay->launch, &replay->overrides, PART_CHANGES);
    if (!same(then->library, replay->plugin.library) ||
        !same(then->version, replay->plugin.version)) {
        report_note_once(&replay->remarks, "replay", "the job ran on %s %s, and this is %s %s",
                         text_or(then->library, "?"), text_or(then->version, "?"),
                         replay->plugin.library, replay->plugin.version);
        list_new_defaults(replay);
    }
    bool failed = replay->script.failed || replay->launch.failed || replay->environment.failed;
    return failed ? FAIL(err, "out of memory") : 0;
}
