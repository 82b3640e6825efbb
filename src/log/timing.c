#include "log/timing.h"

#include <math.h>
#include <stdio.h>

#include "model/json.h"
#include "model/sampling.h"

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
            return (struct pace){figure(row->count), figure(row->bytes), row->seconds, NAN, NAN};
    }
    double none = isnan(moment.time) ? NAN : 0;
    return (struct pace){none, none, none, NAN, NAN};
}

struct stretch {
    struct moment from, to;
    double ranks, interval;
};

/* The log does not say when somebody watched, so this is the slower rate, on the first rank's host.
 */
static struct stretch stretch_of(const struct report *job, struct moment from, struct moment to)
{
    size_t neighbours = 0;
    FOR_EACH (rank, job->ranks)
        neighbours += same(rank->host, job->ranks.rows->host);
    return (struct stretch){from, to, (double)job->ranks.count,
                            seconds_of(sampling_unwatched(neighbours))};
}

/* All ranks are sampled at once, so their samples count as one. While no daemon sampled, calls
 * were still counted, and would seem quicker than they were. */
static struct pace pace_in(const struct stretch *stretch, const char *name)
{
    struct pace from = total_at(stretch->from, name), to = total_at(stretch->to, name);
    double span = stretch->to.time - stretch->from.time;
    double watched = (stretch->to.sampled - stretch->from.sampled) / stretch->ranks;
    if (span < 0 || to.calls < from.calls) /* a lost job's totals may be older than its change */
        return (struct pace){NAN, NAN, NAN, NAN, NAN};
    struct pace pace = {to.calls - from.calls, to.bytes - from.bytes, to.seconds - from.seconds,
                        NAN, NAN};
    pace.samples = floor(pace.seconds / stretch->ranks / stretch->interval);
    if (pace.calls > 0 && pace.samples >= FEWEST_SAMPLES && isfinite(pace.samples) &&
        watched >= LEAST_COVERAGE * span - ENDING_SECONDS)
        pace.per_call = pace.seconds / pace.calls;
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

static struct timing compare(const struct stretch sides[2])
{
    struct timing timing = {
        .rows = calloc(sides[0].to.count + sides[1].to.count + 1, sizeof *timing.rows)};
    for (size_t i = 0; i < 2; i++) {
        double span = sides[i].to.time - sides[i].from.time;
        timing.span[i] = span >= 0 ? span : NAN;
        FOR_EACH (row, sides[i].to) {
            if (!timing.rows || !row->name || has_function(&timing, row->name))
                continue;
            struct timed timed = {row->name,
                                  {pace_in(&sides[0], row->name), pace_in(&sides[1], row->name)}};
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
    struct timing timing = compare((struct stretch[]){
        stretch_of(job, moment_at(job, previous > first ? previous[-1].id : 0, true),
                   moment_at(job, change->id, false)),
        stretch_of(job, moment_at(job, change->id, true),
                   next < end ? moment_at(job, next->id, false) : moment_at_end(job, &room)),
    });
    report_free(&room);
    return timing;
}

/* Calls made before the daemon's first sample count too. */
static struct stretch whole_job(const struct report *job, struct report *room)
{
    struct moment start = moment_at(job, 0, true);
    if (isnan(start.time))
        start = (struct moment){.time = job->jobs.rows->started};
    start.count = 0;
    return stretch_of(job, start, moment_at_end(job, room));
}

struct timing timing_of_jobs(const struct report *a, const struct report *b)
{
    struct report rooms[2] = {0};
    struct timing timing =
        compare((struct stretch[]){whole_job(a, &rooms[0]), whole_job(b, &rooms[1])});
    report_free(&rooms[0]);
    report_free(&rooms[1]);
    return timing;
}

struct phrase timing_per_call(const struct pace *pace)
{
    if (pace->calls == 0)
        return (struct phrase){"no calls"};
    return isnan(pace->per_call) ? (struct phrase){"unknown"} : text_duration(pace->per_call);
}

static double ratio_of(const struct timed *timed)
{
    return timed->side[1].per_call / timed->side[0].per_call;
}

/* By more than two standard errors. */
static bool is_clear(const struct timed *timed)
{
    return fabs(log(ratio_of(timed))) >
           2 * sqrt(1 / timed->side[0].samples + 1 / timed->side[1].samples);
}

struct phrase timing_verdict(const struct timed *timed)
{
    struct phrase made = {""};
    if (is_clear(timed))
        snprintf(made.s, sizeof made.s, "%+.0f%%", 100 * (ratio_of(timed) - 1));
    else if (!isnan(ratio_of(timed)))
        made = (struct phrase){"no clear change"};
    return made;
}

static json_t *json_pace(const struct pace *pace)
{
    return json_pack("{so so so so}", "count", json_figure(pace->calls), "bytes",
                     json_figure(pace->bytes), "samples", json_figure(pace->samples), "per_call",
                     json_figure(pace->per_call));
}

json_t *timing_json(const struct timing *timing, const char *first, const char *second)
{
    json_t *calls = json_object();
    FOR_EACH (timed, *timing)
        json_object_set_new(
            calls, timed->name,
            json_pack("{so so so so}", first, json_pace(&timed->side[0]), second,
                      json_pace(&timed->side[1]), "ratio", json_figure(ratio_of(timed)), "clear",
                      isnan(ratio_of(timed)) ? json_null() : json_boolean(is_clear(timed))));
    return calls;
}
