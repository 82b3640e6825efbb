#include "tui/trace.h"

#include <math.h>

#include "util/base.h"

static size_t place_of(const struct trace *trace, const char *name)
{
    size_t place = 0;
    while (place < trace->name_count && !same(trace->names[place], name))
        place++;
    return place;
}

/* Drops every other moment of the older half, so that the trace always spans the whole run. */
static void thin(struct trace *trace)
{
    size_t kept = 0;
    for (size_t i = 0; i < trace->count; i++) {
        if (i % 2 && i < trace->count / 2)
            free(trace->rows[i].functions);
        else
            trace->rows[kept++] = trace->rows[i];
    }
    trace->count = kept;
}

/* NULL if there is one at that time already. */
static struct moment *new_moment(struct trace *trace, double time, double sampled)
{
    const struct moment *near = trace_at(trace, time);
    if (!isfinite(time) || (near && near->time == time))
        return NULL;
    if (trace->count == MOST_MOMENTS)
        thin(trace);
    size_t place = trace->count++;
    for (; place && trace->rows[place - 1].time > time; place--)
        trace->rows[place] = trace->rows[place - 1];
    trace->rows[place] = (struct moment){.time = time, .sampled = sampled};
    return &trace->rows[place];
}

static void add_function(struct trace *trace, struct moment *moment, const char *name,
                         int64_t calls, int64_t bytes, double seconds)
{
    if (!moment || !name)
        return;
    struct totals totals = {(double)GREATER(calls, 0), (double)GREATER(bytes, 0), fmax(seconds, 0)};
    moment->all.calls += totals.calls;
    moment->all.bytes += totals.bytes;
    moment->all.seconds += totals.seconds;
    size_t place = place_of(trace, name);
    if (place == trace->name_count) {
        if (place == MOST_FUNCTIONS || !(trace->names[place] = strdup(name)))
            return;
        trace->name_count++;
    }
    if (place >= moment->count) {
        struct totals *more = reallocarray(moment->functions, trace->name_count, sizeof *more);
        if (!more)
            return;
        memset(more + moment->count, 0, (trace->name_count - moment->count) * sizeof *more);
        moment->functions = more;
        moment->count = trace->name_count;
    }
    moment->functions[place] = totals;
}

void trace_add_reading(struct trace *trace, const struct report *reading)
{
    const struct job *job = reading->jobs.rows;
    double sampled = 0;
    if (!reading->ranks.count)
        return;
    FOR_EACH (rank, reading->ranks)
        sampled += fmax(rank->seconds, 0);
    trace->ranks = (double)reading->ranks.count;
    if (job->started < (trace->count ? trace->rows[0].time : job->updated))
        new_moment(trace, job->started, 0);
    struct moment *moment = new_moment(trace, job->updated, sampled);
    FOR_EACH (call, reading->calls)
        add_function(trace, moment, call->name, call->count, call->bytes, call->seconds);
}

void trace_add_samples(struct trace *trace, const struct report *samples)
{
    struct moment *moment = NULL;
    FOR_EACH (row, samples->change_samples) {
        if (row == samples->change_samples.rows || row->time != row[-1].time)
            moment = new_moment(trace, row->time, row->sampled);
        add_function(trace, moment, row->name, row->count, row->bytes, row->seconds);
    }
    FOR_EACH (row, samples->call_samples) {
        if (row == samples->call_samples.rows || row->time != row[-1].time)
            moment = new_moment(trace, row->time, NAN);
        add_function(trace, moment, row->name, row->count, row->bytes, row->seconds);
    }
}

void trace_free(struct trace *trace)
{
    for (size_t i = 0; i < trace->count; i++)
        free(trace->rows[i].functions);
    for (size_t i = 0; i < trace->name_count; i++)
        free(trace->names[i]);
    trace->count = trace->name_count = 0;
}

const struct moment *trace_at(const struct trace *trace, double time)
{
    size_t low = 0, high = trace->count;
    while (high - low > 1) {
        size_t middle = (low + high) / 2;
        *(trace->rows[middle].time <= time ? &low : &high) = middle;
    }
    return trace->count ? &trace->rows[low] : NULL;
}

struct totals trace_totals(const struct trace *trace, const struct moment *moment, const char *name)
{
    if (!name)
        return moment->all;
    size_t place = place_of(trace, name);
    return place < moment->count ? moment->functions[place] : (struct totals){0};
}

struct pace trace_pace(const struct trace *trace, const struct moment *from,
                       const struct moment *to, const char *name)
{
    if (!from || !to || !(to->time > from->time))
        return (struct pace){NAN, NAN, NAN, NAN, NAN};
    struct totals first = trace_totals(trace, from, name), last = trace_totals(trace, to, name);
    double seconds = to->time - from->time, sampled = to->sampled - from->sampled;
    double calls = last.calls - first.calls, in_mpi = last.seconds - first.seconds;
    sampled = isnan(sampled) ? seconds * trace->ranks : sampled;
    return (struct pace){
        .calls = calls / seconds,
        .bytes = (last.bytes - first.bytes) / seconds,
        .share = sampled > 0 ? fmin(in_mpi / sampled, 1) : NAN,
        .per_call = calls > 0 && in_mpi > 0 ? in_mpi / calls : NAN,
        .seconds = seconds,
    };
}

struct pace trace_pace_within(const struct trace *trace, double from, double to, const char *name)
{
    const struct moment *first = trace_at(trace, from), *last = trace_at(trace, to);
    if (first && first->time < from && first < last)
        first++;
    return trace_pace(trace, first, last, name);
}

void trace_plot(const struct trace *trace, enum measure measure, const char *name, double from,
                double to, double *values, int count)
{
    for (int i = 0; i < count; i++) {
        double start = from + (to - from) * i / count, end = from + (to - from) * (i + 1) / count;
        double sum = 0, covered = 0;
        for (const struct moment *moment = trace_at(trace, start);
             moment && moment + 1 < trace->rows + trace->count && moment->time < end; moment++) {
            struct pace pace = trace_pace(trace, moment, moment + 1, name);
            double value = (const double[]){pace.calls, pace.bytes, pace.share}[measure];
            double overlap = fmin(end, moment[1].time) - fmax(start, moment->time);
            if (overlap > 0 && value >= 0) {
                sum += value * overlap;
                covered += overlap;
            }
        }
        values[i] = covered > 0 ? sum / covered : NAN;
    }
}
