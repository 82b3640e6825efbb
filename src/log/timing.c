#include "log/timing.h"

#include <math.h>
#include <stdio.h>

#include "model/call-times.h"
#include "model/json.h"
#include "util/base.h"

/* For logs of format 1, whose times were sampled by the daemon. */
#define FEWEST_SAMPLES 25.0 /* a standard error of 20% */
#define LEAST_COVERAGE 0.9
#define ENDING_SECONDS 0.1 /* from the ranks' last call until the daemon has noticed */

enum { MOST_FUNCTIONS = 1024 }; /* more than MPI has */

/* The totals at one time. */
struct moment {
    const struct change_sample *rows;
    size_t count;
    double time, sampled; /* NAN if there is no such moment */
};

static struct moment moment_at(const struct report *job, int64_t change, bool done)
{
    const struct change_sample *rows = job->change_samples.rows;
    size_t first = 0, end = job->change_samples.count;
    while (first < end) {
        size_t middle = (first + end) / 2;
        if (rows[middle].change < change ||
            (rows[middle].change == change && rows[middle].done < done))
            first = middle + 1;
        else
            end = middle;
    }
    while (end < job->change_samples.count && end - first < MOST_FUNCTIONS &&
           rows[end].change == change && rows[end].done == done)
        end++;
    if (first == end)
        return (struct moment){.time = NAN, .sampled = NAN};
    return (struct moment){rows + first, end - first, rows[first].time, rows[first].sampled};
}

/* The rows are kept in `room`. */
static struct moment moment_at_end(const struct report *job, struct report *room)
{
    struct moment moment = {.time = job->ranks.count ? job->jobs.rows->updated : NAN};
    FOR_EACH (rank, job->ranks)
        moment.sampled += rank->seconds;
    FOR_EACH (call, job->calls)
        *REPORT_ADD(room, change_samples) = (struct change_sample){.name = call->name,
                                                                   .count = call->count,
                                                                   .bytes = call->bytes,
                                                                   .seconds = call->seconds};
    moment.rows = room->change_samples.rows;
    moment.count = LESSER(room->change_samples.count, MOST_FUNCTIONS);
    return moment;
}

static double figure(int64_t count)
{
    return count < 0 ? NAN : (double)count;
}

/* A function that has no row had not been called. */
static struct pace total_at(struct moment moment, const char *name)
{
    FOR_EACH (row, moment) {
        if (same(row->name, name))
            return (struct pace){figure(row->count), figure(row->bytes), .seconds = row->seconds};
    }
    double none = isnan(moment.time) ? NAN : 0;
    return (struct pace){.calls = none, .bytes = none, .seconds = none};
}

struct stretch {
    struct moment from, to;
    const struct report *job;
    bool is_whole_job;
};

static struct stretch stretch_of(const struct report *job, struct moment from, struct moment to)
{
    return (struct stretch){from, to, job, false};
}

static struct pace pace_of(const struct change_time *row)
{
    return (struct pace){figure(row->count), figure(row->bytes), row->seconds, figure(row->count),
                         row->per_call,      row->low,           row->high};
}

/* The log does not say when somebody watched, so this goes by the slower rate of sampling, on the
 * first rank's host. All ranks were sampled at once, so their samples count as one. While no daemon
 * sampled, calls were still counted, and would seem quicker than they were. */
static void judge_sampled(struct pace *pace, const struct stretch *stretch)
{
    const struct report *job = stretch->job;
    double ranks = (double)job->ranks.count, neighbours = 0;
    FOR_EACH (rank, job->ranks)
        neighbours += same(rank->host, job->ranks.rows->host);
    double interval = (6 + fmin(neighbours, 512) / 9) / 1000;
    double watched = (stretch->to.sampled - stretch->from.sampled) / ranks;
    pace->samples = floor(pace->seconds / ranks / interval);
    if (!(pace->samples >= FEWEST_SAMPLES && isfinite(pace->samples) &&
          watched >= LEAST_COVERAGE * (stretch->to.time - stretch->from.time) - ENDING_SECONDS))
        pace->per_call = NAN;
    pace->low = pace->per_call * (1 - 2 / sqrt(pace->samples));
    pace->high = pace->per_call * (1 + 2 / sqrt(pace->samples));
}

static struct pace pace_in(const struct stretch *stretch, const char *name)
{
    const struct report *job = stretch->job;
    struct pace from = total_at(stretch->from, name), to = total_at(stretch->to, name);
    /* A lost job's totals may be older than its change. */
    if (stretch->to.time < stretch->from.time || to.calls < from.calls)
        return (struct pace){NAN, NAN, NAN, NAN, NAN, NAN, NAN};
    double calls = to.calls - from.calls, seconds = to.seconds - from.seconds;
    struct pace pace = {calls, to.bytes - from.bytes, seconds, calls, NAN, NAN, NAN};
    if (calls > 0 && seconds > 0)
        pace.per_call = seconds / calls;
    if (report_lacks(job, PART_CALL_SIZES)) {
        judge_sampled(&pace, stretch);
    } else if (stretch->is_whole_job && pace.per_call > 0) {
        struct change_time whole;
        call_times_between(&whole, (struct call_scope){name, NULL, SIZES_ALL}, NULL, job,
                           (int64_t)job->ranks.count);
        if (figure(whole.count) == calls)
            pace = pace_of(&whole);
    }
    return pace;
}

static int costliest_first(const void *a, const void *b)
{
    const struct timed *both[] = {a, b};
    double seconds[2], calls[2];
    for (size_t i = 0; i < 2; i++) {
        seconds[i] = fmax(both[i]->side[0].seconds, 0) + fmax(both[i]->side[1].seconds, 0);
        calls[i] = fmax(both[i]->side[0].calls, 0) + fmax(both[i]->side[1].calls, 0);
    }
    if (both[0]->touched != both[1]->touched)
        return both[0]->touched ? -1 : 1;
    if (seconds[0] != seconds[1])
        return seconds[0] > seconds[1] ? -1 : 1;
    return calls[0] != calls[1] ? (calls[0] > calls[1] ? -1 : 1)
                                : strcmp(both[0]->name, both[1]->name);
}

static bool has_function(const struct timing *timing, const char *name)
{
    FOR_EACH (timed, *timing) {
        if (same(timed->name, name))
            return true;
    }
    return false;
}

static void add_touched(struct timing *timing, const struct report *job, int64_t change)
{
    static const struct change_time unknown = {.count = UNKNOWN, UNKNOWN, NAN, NAN, NAN, NAN};
    FOR_EACH (row, job->change_times) {
        if (row->change != change || row->after || !row->name || timing->count == MOST_FUNCTIONS)
            continue;
        const struct change_time *after = change_time_after(job, row);
        timing->rows[timing->count++] =
            (struct timed){row->name,
                           {pace_of(row), pace_of(after ? after : &unknown)},
                           true,
                           row->comm,
                           row->sizes};
    }
}

/* `change` is 0 for two jobs. */
static struct timing compare(const struct stretch sides[2], int64_t change)
{
    size_t touched = change ? LESSER(sides->job->change_times.count, MOST_FUNCTIONS) : 0;
    struct timing timing = {
        .rows = calloc(touched + sides[0].to.count + sides[1].to.count + 1, sizeof *timing.rows)};
    if (timing.rows && touched)
        add_touched(&timing, sides->job, change);
    for (size_t i = 0; i < 2; i++) {
        double span = sides[i].to.time - sides[i].from.time;
        timing.span[i] = span >= 0 ? span : NAN;
        FOR_EACH (row, sides[i].to) {
            if (!timing.rows || !row->name || has_function(&timing, row->name))
                continue;
            struct timed timed = {
                row->name, .side = {pace_in(&sides[0], row->name), pace_in(&sides[1], row->name)}};
            if (timed.side[0].calls > 0 || timed.side[1].calls > 0)
                timing.rows[timing.count++] = timed;
        }
    }
    if (timing.count)
        qsort(timing.rows, timing.count, sizeof *timing.rows, costliest_first);
    return timing;
}

struct timing timing_of_change(const struct report *job, const struct change *change)
{
    if (!outcome_may_have_effect(change->outcome))
        return (struct timing){.span = {NAN, NAN}};
    const struct change *first = job->changes.rows, *end = first + job->changes.count;
    const struct change *previous = change, *next = change + 1;
    while (previous > first && !outcome_may_have_effect(previous[-1].outcome))
        previous--;
    while (next < end && !outcome_may_have_effect(next->outcome))
        next++;
    struct report room = {0};
    struct timing timing = compare(
        (struct stretch[]){
            stretch_of(job, moment_at(job, previous > first ? previous[-1].id : 0, true),
                       moment_at(job, change->id, false)),
            stretch_of(job, moment_at(job, change->id, true),
                       next < end ? moment_at(job, next->id, false) : moment_at_end(job, &room)),
        },
        change->id);
    report_free(&room);
    return timing;
}

/* Calls made before the daemon first looked count too. */
static struct stretch whole_job(const struct report *job, struct report *room)
{
    struct moment start = moment_at(job, 0, true);
    if (isnan(start.time))
        start = (struct moment){.time = job->jobs.rows->started};
    start.count = 0;
    return (struct stretch){start, moment_at_end(job, room), job, true};
}

struct timing timing_of_jobs(const struct report *a, const struct report *b)
{
    struct report rooms[2] = {0};
    struct timing timing =
        compare((struct stretch[]){whole_job(a, &rooms[0]), whole_job(b, &rooms[1])}, 0);
    report_free(&rooms[0]);
    report_free(&rooms[1]);
    return timing;
}

static struct change_time row_of(const struct pace *pace)
{
    return (struct change_time){.count = pace->calls == 0 ? 0 : UNKNOWN,
                                .per_call = pace->per_call,
                                .low = pace->low,
                                .high = pace->high};
}

struct phrase timing_per_call(const struct pace *pace)
{
    struct change_time row = row_of(pace);
    return change_time_text(&row);
}

struct phrase timing_verdict(const struct timed *timed)
{
    struct change_time before = row_of(&timed->side[0]), after = row_of(&timed->side[1]);
    return change_time_verdict(&before, &after);
}

static json_t *json_pace(const struct pace *pace)
{
    return json_pack("{so so so so so so so}", "count", json_figure(pace->calls), "bytes",
                     json_figure(pace->bytes), "samples", json_figure(pace->samples), "per_call",
                     json_figure(pace->per_call), "seconds", json_figure(pace->seconds), "low",
                     json_figure(pace->low), "high", json_figure(pace->high));
}

static json_t *json_timed(const struct timed *timed, const char *first, const char *second)
{
    struct change_time before = row_of(&timed->side[0]), after = row_of(&timed->side[1]);
    json_t *clear = isnan(before.high) || isnan(after.high)
                        ? json_null()
                        : json_boolean(change_times_differ(&before, &after));
    json_t *object = json_pack("{so so so so}", first, json_pace(&timed->side[0]), second,
                               json_pace(&timed->side[1]), "ratio",
                               json_figure(after.per_call / before.per_call), "clear", clear);
    if (timed->touched)
        json_object_update_new(object,
                               json_pack("{sb so so}", "touched", true, "comm",
                                         json_text(timed->comm), "sizes", json_text(timed->sizes)));
    return object;
}

json_t *timing_json(const struct timing *timing, const char *first, const char *second)
{
    json_t *calls = json_object();
    FOR_EACH (timed, *timing) {
        char key[160]; /* one change may be about several ranges of a function's sizes */
        snprintf(key, sizeof key, "%s%s", timed->name,
                 json_object_get(calls, timed->name) ? sizes_suffix(timed->sizes).s : "");
        json_object_set_new(calls, key, json_timed(timed, first, second));
    }
    return calls;
}
