#include "model/history.h"

#include <stdlib.h>

#include "model/comms.h"
#include "model/precedence.h"
#include "util/base.h"

const struct change *history_change(const struct report *job, int64_t id)
{
    if (id > 0 && (size_t)id <= job->changes.count && job->changes.rows[id - 1].id == id)
        return &job->changes.rows[id - 1];
    FOR_EACH (change, job->changes) {
        if (change->id == id)
            return change;
    }
    return NULL;
}

struct setting_list history_settings_of(const struct report *job, int64_t change)
{
    struct setting_list list = {0};
    FOR_EACH (setting, job->settings) {
        if (setting->change != change && list.count)
            break;
        if (setting->change == change && !list.count++)
            list.rows = setting;
    }
    return list;
}

const struct setting *history_setting_for(const struct report *in_force, const char *name,
                                          const char *sizes)
{
    FOR_EACH (setting, in_force->settings) {
        if (same(setting->name, name) && same(setting->sizes, sizes))
            return setting;
    }
    return NULL;
}

const struct setting *history_setting(const struct report *in_force, const char *name)
{
    return history_setting_for(in_force, name, NULL);
}

static struct precedence precedence_among(const struct report *others,
                                          const struct setting *setting, uint64_t bytes)
{
    struct precedence precedence = precedence_of(setting->change, sizes_of(setting->sizes), bytes);
    FOR_EACH (other, others->settings) {
        if (same(other->name, setting->name))
            precedence_against(&precedence, other->change, sizes_of(other->sizes));
    }
    return precedence;
}

const struct setting *history_setting_at(const struct report *in_force, const char *name,
                                         uint64_t bytes)
{
    FOR_EACH (setting, in_force->settings) {
        if (same(setting->name, name) && sizes_have(sizes_of(setting->sizes), bytes) &&
            precedence_among(in_force, setting, bytes).counts)
            return setting;
    }
    return NULL;
}

uint64_t history_band_end(const struct report *in_force, uint64_t from)
{
    struct sizes band = SIZES_ALL;
    FOR_EACH (setting, in_force->settings)
        band_narrow(&band, from, sizes_of(setting->sizes));
    return band.before;
}

const struct setting *history_setting_newest(const struct report *in_force, const char *name)
{
    FOR_EACH (setting, in_force->settings) {
        if (same(setting->name, name))
            return setting;
    }
    return NULL;
}

static bool reaches(const struct report *job, const struct change *change,
                    struct history_scope scope)
{
    if (!outcome_may_have_effect(change->outcome))
        return false;
    if (change->comm)
        return scope.comm && same(change->comm, scope.comm->id);
    if (!scope.comm || scope.own_only)
        return !scope.own_only;
    if (scope.comm->job_change < change->id && change->outcome != OUTCOME_UNKNOWN)
        return false;
    if (change->outcome != OUTCOME_PARTIAL || scope.comm->job_change == change->id)
        return true;
    FOR_EACH (landing, job->landings) {
        if (landing->change == change->id && same(landing->comm, scope.comm->id))
            return true;
    }
    return false;
}

/* For each change, by its place in the table: the change that took it back, or NULL. */
static const struct change **takers_back(const struct report *job,
                                         const struct history_scope *scope)
{
    const struct change **takers = calloc(job->changes.count + 1, sizeof(struct change *));
    FOR_EACH (change, job->changes) {
        const struct change *undone =
            change->undoes > 0 ? history_change(job, change->undoes) : NULL;
        if (takers && undone &&
            (scope ? reaches(job, change, *scope) : outcome_may_have_effect(change->outcome)))
            takers[undone - job->changes.rows] = change;
    }
    return takers;
}

void history_in_force(const struct report *job, struct history_scope scope, struct report *out)
{
    const struct change **takers = takers_back(job, &scope);
    out->failed |= !takers;
    for (size_t i = job->settings.count; takers && i-- > 0;) {
        const struct setting *setting = &job->settings.rows[i];
        const struct change *change = history_change(job, setting->change);
        if (!change || change->undoes > 0 || change->id == scope.without ||
            !reaches(job, change, scope) ||
            history_setting_for(out, setting->name, setting->sizes) ||
            (!scope.with_hidden && precedence_among(out, setting, 0).hidden))
            continue;
        const struct change *taker = takers[change - job->changes.rows];
        bool in_doubt = (taker ? taker : change)->outcome == OUTCOME_UNKNOWN;
        if (taker && !in_doubt)
            continue;
        struct setting *row = report_add_copy(out, TABLE_settings, setting);
        if (in_doubt)
            row->value = NULL;
    }
    free(takers);
}

static void add_standing(const struct report *job, const struct comm *comm, struct report *out)
{
    struct report in_force = {0};
    history_in_force(job, (struct history_scope){.comm = comm}, &in_force);
    FOR_EACH (setting, in_force.settings) {
        if (!comm || history_change(job, setting->change)->comm)
            report_add_copy(out, TABLE_settings, setting);
    }
    report_free(&in_force);
}

void history_all_in_force(const struct report *job, struct report *out)
{
    add_standing(job, NULL, out);
    FOR_EACH (comm, job->comms)
        add_standing(job, comm, out);
}

static int by_change_then_name(const void *a, const void *b)
{
    const struct setting *first = a, *second = b;
    if (first->change != second->change)
        return first->change < second->change ? -1 : 1;
    return strcmp(text_or(first->name, ""), text_or(second->name, ""));
}

void history_oldest_first(struct report *in_force)
{
    if (in_force->settings.count)
        qsort(in_force->settings.rows, in_force->settings.count, sizeof(struct setting),
              by_change_then_name);
}

bool history_clashes(const struct report *job, const struct setting *setting)
{
    FOR_EACH (other, job->settings) {
        if (other->change == setting->change && same(other->name, setting->name) &&
            sizes_overlap(sizes_of(other->sizes), sizes_of(setting->sizes)))
            return true;
    }
    return false;
}

const struct change *history_last_in_force(const struct report *job)
{
    const struct change **takers = takers_back(job, NULL), *found = NULL;
    for (size_t i = job->changes.count; takers && !found && i-- > 0;) {
        const struct change *change = &job->changes.rows[i];
        const struct comm *comm = comm_with_id(job, change->comm);
        bool gone = change->comm && (!comm || comm->freed);
        bool taken_back = takers[i] && takers[i]->outcome == OUTCOME_APPLIED;
        if (outcome_may_have_effect(change->outcome) && change->undoes <= 0 && !taken_back && !gone)
            found = change;
    }
    free(takers);
    return found;
}
