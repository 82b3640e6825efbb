#include "log/export-state.h"

#include <inttypes.h>

#include "model/comms.h"
#include "model/history.h"
#include "model/owners.h"
#include "util/base.h"
#include "vars/audit.h"
#include "vars/job-settings.h"
#include "vars/needs.h"
#include "vars/variable.h"

static struct final_setting *row_of(const struct final_state *state,
                                    const struct variable *variable)
{
    FOR_EACH (row, *state) {
        if (row->variable == variable)
            return row;
    }
    return NULL;
}

static void put(struct final_state *state, struct final_setting setting)
{
    struct final_setting *row = row_of(state, setting.variable);
    setting.value = report_text(&state->report, setting.value);
    *(row ? row : &state->rows[state->count++]) = setting;
}

const char *final_value(const struct final_state *state, const char *name)
{
    const struct variable *variable = variable_find(state->job, name);
    const struct final_setting *row = row_of(state, variable);
    return row ? row->value : variable ? variable->value : NULL;
}

const char *final_spelling(struct final_state *state, const struct final_setting *setting)
{
    struct buffer value = {0};
    value_for_environment(&value, setting->variable, setting->value);
    const char *kept = report_text(&state->report, buffer_text(&value));
    state->report.failed |= value.failed;
    buffer_free(&value);
    return text_or(kept, "");
}

static void add_launch_setting(struct final_state *state, const struct variable *variable,
                               const char *value)
{
    if (value)
        put(state, (struct final_setting){variable, value, variable->source, NULL, NULL});
    else
        report_note(&state->report, "missing",
                    "%s is left out: it was set at launch, but the log does not have the value",
                    variable->name);
    FOR_EACH (other, state->job->rank_values) {
        if (!same(other->name, variable->name))
            continue;
        report_note(&state->report, "note", "%s had another value on rank %" PRId64, variable->name,
                    other->rank);
        break;
    }
}

static void add_launch(struct final_state *state)
{
    struct report given = {0};
    job_launch_settings(state->job, state->plugin, &given);
    FOR_EACH (setting, given.settings) {
        const struct variable *variable = variable_find(state->job, setting->name);
        if (variable && job_has_from_site(state->plugin, variable))
            report_note_once(&state->report, "note",
                             "the site's own settings, in %s, are left out: they may not suit "
                             "another cluster",
                             variable->source + strlen("file "));
        else if (variable)
            add_launch_setting(state, variable, setting->value);
    }
    state->report.failed |= given.failed;
    report_free(&given);
}

/* The size of one of the job's communicators that these conditions rule out, or 0. */
static int64_t unsuited_size(const struct report *job, unsigned conditions)
{
    if (job->jobs.rows->ranks > 0 && condition_unmet_by_size(conditions, job->jobs.rows->ranks))
        return job->jobs.rows->ranks;
    FOR_EACH (comm, job->comms) {
        if (comm->size > 1 && condition_unmet_by_size(conditions, comm->size))
            return comm->size;
    }
    return 0;
}

/* The shim keeps a changed value from the calls that it does not suit. A library may not. */
static bool is_safe_alone(struct final_state *state, const struct variable *variable,
                          const char *value)
{
    struct choice choice;
    const char *word = value_name(variable, value, &choice) ? choice.name : MPIT_UNLESS_ZERO;
    const struct mpit_restriction *restriction =
        same(value, "0") ? NULL : plugin_restriction(state->plugin, variable->name, word);
    if (!restriction)
        return true;
    struct phrase described = value_describe(variable, value);
    int64_t size = state->everywhere ? unsuited_size(state->job, restriction->conditions) : 0;
    if (restriction->conditions & MPIT_NEVER) {
        report_note(&state->report, "note", "%s: %s %s", variable->name, described.s,
                    text_or(restriction->why, "is not safe"));
        return true;
    }
    if (size) {
        report_note(&state->report, "missing",
                    "%s is not set to %s for the whole job: that needs %s, and the job has a "
                    "communicator of %" PRId64,
                    variable->name, described.s,
                    condition_describe(condition_unmet_by_size(restriction->conditions, size)),
                    size);
        return false;
    }
    if (state->guarded)
        return true;
    struct buffer needs = {0};
    for (unsigned bit = 1; bit && bit <= restriction->conditions; bit <<= 1) {
        if (restriction->conditions & bit)
            buffer_item(&needs, " and ",
                        bit == MPIT_AS_BYTES ? "one datatype on all ranks"
                                             : condition_describe(bit));
    }
    report_note(
        &state->report, "note",
        "%s: %s needs %s; the shim kept it from other calls, and the library alone does not",
        variable->name, described.s, buffer_text(&needs));
    buffer_free(&needs);
    return true;
}

/* In the job, a twin took the calls from the component that had them. An export has no twin. */
static void note_owner(struct final_state *state, const struct variable *variable,
                       const struct change *change)
{
    enum collective collective;
    const struct mpit_setting *component = PLUGIN_ROW(state->plugin, components, variable->name);
    const struct comm *comm = comm_with_id(state->job, text_or(change->comm, "world"));
    if (!component || !comm || !plugin_algorithm(state->plugin, variable->name, &collective))
        return;
    struct phrase owner = owner_in(comm->owners, collective);
    if (*owner.s && !same(owner.s, component->value) &&
        !text_in_list(state->plugin->ops->hands_calls_on, owner.s))
        report_note(&state->report, "missing",
                    "%s will do nothing while %s runs %s, as it did in the job before the change; "
                    "start the job without %s, or with a lower priority for it",
                    variable->name, owner.s, collective_name(collective), owner.s);
}

static void add_change(struct final_state *state, const struct setting *setting)
{
    const struct change *change = history_change(state->job, setting->change);
    const struct variable *variable = variable_find(state->job, setting->name);
    if (!variable || !setting->value) {
        report_note(&state->report, "missing", "change %" PRId64 " to %s is left out: %s",
                    change->id, text_or(setting->name, "?"),
                    variable ? "its outcome is unknown" : "the log does not describe the variable");
        return;
    }
    if (!is_safe_alone(state, variable, setting->value))
        return;
    put(state, (struct final_setting){variable, setting->value,
                                      report_printf(&state->report, "change %" PRId64, change->id),
                                      change, NULL});
    if (!same(setting->value, "0"))
        note_owner(state, variable, change);
    if (change->outcome == OUTCOME_PARTIAL)
        report_note(&state->report, "note", "%s: change %" PRId64 " reached only part of the job",
                    variable->name, change->id);
    if (change->comm && state->everywhere)
        report_note(&state->report, "note",
                    "%s was set on %s only; here it holds on other communicators too",
                    variable->name, comm_label(state->job, change->comm));
}

/* What lay dormant behind a gate in the job must not wake when the export opens it. */
static void keep_dormant(struct final_state *state, const struct variable *gate)
{
    FOR_EACH (row, *state) {
        const struct mpit_gate *rule = PLUGIN_ROW(state->plugin, gates, row->variable->name);
        if (row->change || !rule || !rule->resting || !same(rule->gate, gate->name) ||
            same(row->value, rule->resting) || !same(row->value, row->variable->value))
            continue;
        report_note(&state->report, "note",
                    "%s was %s, to no effect while %s was %s; it is cleared, so as not to wake it",
                    row->variable->name, value_describe(row->variable, row->value).s, gate->name,
                    value_describe(gate, gate->value).s);
        row->value = rule->resting;
        row->source = "dormant";
    }
}

/* Only for changes: a launch setting ran with what it had, and must do so again. */
static void bring_needs(struct final_state *state, const struct final_setting *setting)
{
    struct needs needs;
    needs_of(&needs, state->job, state->plugin, setting->variable, setting->value);
    for (const struct need *need = needs.rows; need < needs.rows + needs.count; need++) {
        const struct final_setting *row = row_of(state, need->variable);
        if (row && same(row->value, need->value))
            continue;
        const char *source = report_printf(&state->report, "needed by %s", setting->variable->name);
        put(state, (struct final_setting){need->variable, need->value, source, NULL, NULL});
        if (!same(need->variable->value, need->value))
            keep_dormant(state, need->variable);
    }
}

static void note_dead(struct final_state *state)
{
    struct report after = {0};
    FOR_EACH (variable, state->job->variables) {
        const struct final_setting *row = row_of(state, variable);
        struct variable *copy = REPORT_ADD(&after, variables);
        *copy = *variable;
        copy->value = row ? row->value : variable->value;
        copy->source = row ? row->source : "default";
    }
    audit_values(&after, state->plugin);
    report_merge(&state->report, &after, PART_NOTES);
    report_free(&after);
}

/* Which of a variable's settings the state is to have, if any. A table lists ranges apart. */
static const struct setting *chosen_for(struct final_state *state, const struct report *in_force,
                                        const char *name)
{
    const struct setting *general = history_setting(in_force, name);
    const struct variable *variable = variable_find(state->job, name);
    if (general == history_setting_newest(in_force, name) || !variable ||
        !(state->everywhere || state->by_size))
        return general;
    if (state->by_size && export_rule_has_sizes(state->plugin, name))
        return history_setting_at(in_force, name, state->bytes);
    const struct setting *one = export_one_value(state, in_force, variable);
    return one ? one : general;
}

bool final_state_make(struct final_state *state)
{
    struct report in_force = {0};
    state->rows = calloc(state->job->variables.count + 1, sizeof *state->rows);
    if (!state->rows)
        return false;
    add_launch(state);
    history_in_force(state->job, (struct history_scope){.comm = state->comm}, &in_force);
    for (size_t i = in_force.settings.count; i-- > 0;) {
        const struct setting *setting = &in_force.settings.rows[i];
        if (setting == chosen_for(state, &in_force, setting->name))
            add_change(state, setting);
    }
    FOR_EACH (row, *state) {
        if (row->change)
            bring_needs(state, row);
    }
    note_dead(state);
    if (state->job->writes.count)
        report_note(&state->report, "note",
                    "what the program wrote through MPI_T is left to the program");
    state->report.failed |= in_force.failed;
    report_free(&in_force);
    return !state->report.failed;
}

void final_state_free(struct final_state *state)
{
    free(state->rows);
    report_free(&state->report);
}
