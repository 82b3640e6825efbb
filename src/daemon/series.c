#include "daemon/series.h"

#include <math.h>

#include "util/base.h"
#include "vars/variable.h"

_Static_assert(offsetof(struct spread, time) == 0 && offsetof(struct call_sample, time) == 0,
               "time_at() reads the first field");

static double time_at(const struct series *series, enum table_id table, size_t row)
{
    return *(const double *)report_row(series->known, table, row);
}

/* A moment is a run of rows with one time. */
static bool starts_moment(const struct series *series, enum table_id table, size_t row)
{
    return !row || time_at(series, table, row) != time_at(series, table, row - 1);
}

static void remove_rows(struct series *series, enum table_id id, size_t first, size_t end)
{
    struct table *table = (struct table *)report_table(series->known, id);
    if (first == end)
        return;
    memmove(report_row(series->known, id, first), report_row(series->known, id, end),
            (table->count - end) * table_types[id].row_size);
    table->count -= end - first;
    series->tables.logged[id] = LESSER(series->tables.logged[id], first);
}

/* Leaves the newest quarter alone. Of the older moments, at most half stay, evenly spread in time:
 * dropping every other one would in the end leave nothing of the first days. */
static void thin(struct series *series, enum table_id table)
{
    size_t count = report_table(series->known, table)->count, old = count - count / 4;
    size_t moments = 0, kept = 0;
    while (!starts_moment(series, table, old))
        old--;
    double earliest = INFINITY, latest = -INFINITY; /* a clock may have been set back */
    for (size_t row = 0; row < old; row++) {
        moments += starts_moment(series, table, row);
        earliest = fmin(earliest, time_at(series, table, row));
        latest = fmax(latest, time_at(series, table, row));
    }
    double gap = 2 * (latest - earliest) / (double)GREATER(moments, 2), last = -INFINITY;
    for (size_t row = 0; row < old; row++) {
        double time = time_at(series, table, row);
        if (time != last && !(fabs(time - last) >= gap))
            continue;
        last = time;
        memmove(report_row(series->known, table, kept++), report_row(series->known, table, row),
                table_types[table].row_size);
    }
    remove_rows(series, table, kept, old);
    series->tables.logged[table] = 0;
}

/* A report never gives text back, so a sample borrows its text from an earlier one. */
static void add_sample(struct series *series, enum table_id table, const void *sample)
{
    struct report *known = series->known;
    const struct field *fields = table_types[table].fields, *field;
    for (size_t place = report_table(known, table)->count; place-- > 0;) {
        const void *earlier = report_row(known, table, place);
        for (field = fields; field->name; field++) {
            if (field->type == FIELD_TEXT && !same(FIELD_IN(earlier, field, const char *),
                                                   FIELD_IN(sample, field, const char *)))
                break;
        }
        if (field->name)
            continue;
        void *row = memcpy(report_add(known, table), sample, table_types[table].row_size);
        earlier = report_row(known, table, place);
        for (field = fields; field->name; field++) {
            if (field->type == FIELD_TEXT)
                FIELD_IN(row, field, const char *) = FIELD_IN(earlier, field, const char *);
        }
        return;
    }
    report_add_copy(known, table, sample);
}

static void list_as_set(struct report *known, const struct variable *variable)
{
    FOR_EACH (listed, known->set_variables) {
        if (same(listed->name, variable->name))
            return;
    }
    struct variable *row = REPORT_ADD(known, set_variables);
    *row = *variable;
    row->description = NULL;
}

void series_start(struct series *series, struct report *known)
{
    *series = (struct series){.known = known, .tables = {.report = known, .parts = SERIES_PARTS}};
    FOR_EACH (variable, known->variables) {
        if (variable->source && !same(variable->source, "default") && !variable->synonym_of)
            list_as_set(known, variable);
    }
}

/* With no call yet, one nameless row stands for the moment. */
static void add_edge(struct series *series, int64_t change, bool done, const struct report *now,
                     double time)
{
    double sampled = 0;
    FOR_EACH (rank, now->ranks)
        sampled += rank->seconds;
    if (!now->calls.count)
        add_sample(series, TABLE_change_samples,
                   &(struct change_sample){time, change, done, .sampled = sampled});
    FOR_EACH (call, now->calls)
        add_sample(series, TABLE_change_samples,
                   &(struct change_sample){time, change, done, call->name, call->count, call->bytes,
                                           call->seconds, sampled});
}

void series_add_calls(struct series *series, const struct report *now, double time)
{
    if (!series->known->change_samples.count && !series->known->changes.count)
        add_edge(series, 0, true, now, time);
    if (series->known->call_samples.count >= MOST_CALL_SAMPLES)
        thin(series, TABLE_call_samples);
    FOR_EACH (call, now->calls)
        add_sample(
            series, TABLE_call_samples,
            &(struct call_sample){time, call->name, call->count, call->bytes, call->seconds});
}

bool series_add_pvars(struct series *series, const struct report *now, double time)
{
    bool full = series->known->pvar_samples.count >= MOST_PVAR_SAMPLES;
    if (full)
        thin(series, TABLE_pvar_samples);
    FOR_EACH (spread, now->spreads) {
        struct spread sample = *spread;
        sample.time = time;
        if (spread->time > series->pvars_sampled &&
            (!spread->object || same(spread->object, "world")))
            add_sample(series, TABLE_pvar_samples, &sample);
    }
    series->pvars_sampled = time;
    return full;
}

/* The changes themselves stay; only their time per call becomes unknown. */
static void forget_oldest_changes(struct series *series)
{
    const struct change_sample *rows = series->known->change_samples.rows;
    size_t count = series->known->change_samples.count, end = count / 4;
    while (end < count && rows[end].change == rows[end - 1].change)
        end++;
    remove_rows(series, TABLE_change_samples, 0, end);
}

void series_add_change(struct series *series, const struct report *change, bool done,
                       const struct report *now, double time)
{
    struct report *known = series->known;
    const struct change *row = change->changes.rows;
    bool possible = outcome_may_have_effect(row->outcome);
    size_t stale = known->change_samples.count;
    for (; stale; stale--) {
        const struct change_sample *last = &known->change_samples.rows[stale - 1];
        if (last->change != row->id || (possible && done && !last->done))
            break;
    }
    remove_rows(series, TABLE_change_samples, stale, known->change_samples.count);
    if (!possible)
        return;
    if (known->change_samples.count >= MOST_CHANGE_SAMPLES)
        forget_oldest_changes(series);
    add_edge(series, row->id, done, now, time);
    FOR_EACH (setting, change->settings) {
        const struct variable *variable = variable_find(known, setting->name);
        if (variable)
            list_as_set(known, variable);
    }
}
