#include "daemon/change-times.h"

#include <ctype.h>
#include <stdio.h>

#include "model/call-times.h"
#include "util/base.h"

static void set_edge(struct stretch_edge *edge, const struct change *change,
                     const struct report *now, double time)
{
    report_free(&edge->totals);
    report_merge(&edge->totals, now, PART_CALL_SIZES);
    edge->time = time;
    edge->change = change ? change->id : 0;
    edge->ranks = change ? change->ranks : 0;
}

void change_times_resume(struct change_times *times, const struct report *logged,
                         const struct report *now, double time)
{
    report_merge(&times->closed, logged, PART_CHANGE_TIMES);
    set_edge(&times->edge, NULL, now, time);
}

static void measure(struct change_time *row, const struct stretch_edge *from,
                    const struct report *to, double time, int64_t ranks)
{
    row->began = from->time;
    row->ended = time;
    call_times_between(row, (struct call_scope){row->name, row->comm, sizes_of(row->sizes)},
                       &from->totals, to, ranks);
}

/* Gives the newest change an "after" for each of its "before" rows, which end the table. */
static void add_afters(struct report *report, const struct stretch_edge *edge,
                       const struct report *now, double time)
{
    for (size_t i = 0, count = report->change_times.count; edge->change && i < count; i++) {
        struct change_time row = report->change_times.rows[i];
        if (row.change != edge->change)
            continue;
        row.after = true;
        measure(&row, edge, now, time, edge->ranks);
        *REPORT_ADD(report, change_times) = row;
    }
}

static void add_before(struct change_times *times, const struct change *change,
                       struct call_scope scope)
{
    struct sizes covered = call_sizes_covering(scope.sizes);
    struct phrase spelt = sizes_spelt(covered);
    struct change_time row = {.change = change->id,
                              .name = scope.name,
                              .comm = scope.comm,
                              .sizes = sizes_are_all(covered) ? NULL : spelt.s};
    FOR_EACH (other, times->closed.change_times) {
        if (other->change == row.change && same(other->name, row.name) &&
            same(other->sizes, row.sizes))
            return;
    }
    measure(&row, &times->edge, &times->asked.totals, times->asked.time, change->ranks);
    report_add_copy(&times->closed, TABLE_change_times, &row);
}

/* A variable that belongs to no one collective may touch any call. */
static void add_befores(struct change_times *times, const struct plugin *plugin,
                        const struct report *report)
{
    const struct change *change = report->changes.rows;
    bool touches_all = false;
    FOR_EACH (setting, report->settings) {
        enum collective collective = COLLECTIVE_NONE;
        char name[64];
        if (!plugin_algorithm(plugin, setting->name, &collective))
            plugin_parameter(plugin, setting->name, &collective);
        touches_all |= collective == COLLECTIVE_NONE;
        if (collective == COLLECTIVE_NONE)
            continue;
        const char *lower = collective_name(collective);
        snprintf(name, sizeof name, "MPI_%c%s", toupper((unsigned char)*lower), lower + 1);
        add_before(times, change,
                   (struct call_scope){name, change->comm, sizes_of(setting->sizes)});
    }
    FOR_EACH (row, times->asked.totals.call_sizes) {
        if (touches_all && row->name && row->seconds > 0 &&
            (!change->comm || same(row->comm, change->comm)))
            add_before(times, change, (struct call_scope){row->name, change->comm, SIZES_ALL});
    }
}

/* A report never gives text back, so the rows that stay are copied to a new one. */
static void forget_oldest(struct report *closed)
{
    struct report kept = {0};
    int64_t last_gone = closed->change_times.rows[closed->change_times.count / 4].change;
    FOR_EACH (row, closed->change_times) {
        if (row->change > last_gone)
            report_add_copy(&kept, TABLE_change_times, row);
    }
    report_free(closed);
    *closed = kept;
}

void change_times_note(struct change_times *times, const struct plugin *plugin,
                       const struct report *change, bool done, const struct report *now,
                       double time)
{
    const struct change *row = change->changes.rows;
    if (!done) {
        set_edge(&times->asked, row, now, time);
        return;
    }
    if (!outcome_may_have_effect(row->outcome)) {
        times->asked.change = 0;
        return;
    }
    if (times->asked.change == row->id && times->edge.change != row->id) {
        add_afters(&times->closed, &times->edge, &times->asked.totals, times->asked.time);
        if (times->closed.change_times.count >= MOST_CHANGE_TIMES)
            forget_oldest(&times->closed);
        add_befores(times, plugin, change);
    }
    set_edge(&times->edge, row, now, time);
}

void change_times_report(const struct change_times *times, struct report *report,
                         const struct report *now, double time)
{
    bool is_changing = times->asked.change > times->edge.change;
    report_merge(report, &times->closed, PART_CHANGE_TIMES);
    add_afters(report, &times->edge, is_changing ? &times->asked.totals : now,
               is_changing ? times->asked.time : time);
}

void change_times_free(struct change_times *times)
{
    report_free(&times->closed);
    report_free(&times->edge.totals);
    report_free(&times->asked.totals);
}
