#include "relaunch/pace.h"

#include <math.h>

#include "model/call.h"
#include "util/base.h"

#define ALIKE 0.1    /* the share of two runs' calls, or of their bytes, that may differ */
#define UNSTEADY 2.0 /* times as many calls in one part of a stretch as in another */
#define UNLIKE_MIX 0.3

enum { PARTS = 3 };

static struct look *last_of(const struct pace *pace)
{
    return &pace->rows[pace->count - 1];
}

bool pace_add(struct pace *pace, const struct look *look)
{
    if (!pace->count)
        buffer_add(&pace->room, &(struct look){0}, sizeof *look);
    bool is_further = look->calls > (pace->count ? last_of(pace)->calls : 0);
    buffer_add(&pace->room, look, sizeof *look);
    pace->rows = (struct look *)pace->room.data;
    pace->count = pace->room.size / sizeof *look;
    return is_further;
}

bool pace_add_job(struct pace *pace, const struct report *job)
{
    struct look look = {.time = job->ranks.count ? job->ranks.rows->seconds : NAN};
    FOR_EACH (call, job->calls) {
        enum call_id id = call_named(call->name);
        if (call->count < 0 || call_only_waits(id))
            continue;
        look.calls += (double)call->count;
        look.kinds[hash_mix(0, id) % PACE_KINDS] += (double)call->count;
        look.bytes += (double)GREATER(call->bytes, 0);
    }
    return look.time > (pace->count ? last_of(pace)->time : 0) && pace_add(pace, &look);
}

void pace_free(struct pace *pace)
{
    buffer_free(&pace->room);
    *pace = (struct pace){0};
}

/* The first look with this many calls, which is never the one at the start; or NULL. */
static const struct look *reaching(const struct pace *pace, double calls)
{
    FOR_EACH (look, *pace) {
        if (look > pace->rows && look->calls >= calls)
            return look;
    }
    return NULL;
}

/* Between this look and the one before. */
static struct look at_call(const struct look *after, double calls)
{
    struct look made = after[-1];
    double part =
        after->calls > made.calls ? (calls - made.calls) / (after->calls - made.calls) : 1;
    made.time += part * (after->time - made.time);
    made.bytes += part * (after->bytes - made.bytes);
    for (size_t i = 0; i < PACE_KINDS; i++)
        made.kinds[i] += part * (after->kinds[i] - made.kinds[i]);
    made.calls = calls;
    return made;
}

double pace_time_at(const struct pace *pace, double calls)
{
    const struct look *after = reaching(pace, calls);
    return after ? at_call(after, calls).time : NAN;
}

/* The last look that is no later. */
static const struct look *look_by(const struct pace *pace, double time)
{
    const struct look *look = last_of(pace);
    while (look > pace->rows && look->time > time)
        look--;
    return look;
}

static size_t rises_between(const struct look *from, const struct look *to)
{
    size_t count = 0;
    for (; from < to; from++)
        count += from[1].calls > from->calls;
    return count;
}

/* The parts have about the same number of calls each second, and of the same functions. */
static bool is_steady(const struct pace *pace, double start)
{
    const struct look *ends[PARTS + 1];
    double least = INFINITY, most = 0, length = (last_of(pace)->time - start) / PARTS;
    for (size_t i = 0; i <= PARTS; i++)
        ends[i] = i == PARTS ? last_of(pace) : look_by(pace, start + (double)i * length);
    for (size_t i = 0; i < PARTS; i++) {
        double calls = ends[i + 1]->calls - ends[i]->calls, unlike = 0;
        if (rises_between(ends[i], ends[i + 1]) < 2)
            return false;
        for (size_t kind = 0; kind < PACE_KINDS; kind++)
            unlike += fabs((ends[i + 1]->kinds[kind] - ends[i]->kinds[kind]) / calls -
                           (ends[PARTS]->kinds[kind] - ends[0]->kinds[kind]) /
                               (ends[PARTS]->calls - ends[0]->calls));
        if (unlike > UNLIKE_MIX)
            return false;
        least = fmin(least, calls / (ends[i + 1]->time - ends[i]->time));
        most = fmax(most, calls / (ends[i + 1]->time - ends[i]->time));
    }
    return most <= UNSTEADY * least;
}

/* A steady stretch may begin with the end of the start-up, so this goes on to the end of its first
 * short piece that has half the usual pace. */
static double first_steady_call(const struct pace *pace, double start)
{
    const struct look *first = look_by(pace, start), *last = last_of(pace);
    double piece = (last->time - start) / (4 * PARTS);
    double usual = (last->calls - first->calls) / (last->time - first->time);
    for (const struct look *look = first + 1; look < last; look++) {
        const struct look *before = look_by(pace, look->time - piece);
        if (before >= first && before > pace->rows && look->calls > look[-1].calls &&
            look->calls - before->calls >= usual * (look->time - before->time) / 2)
            return look->calls;
    }
    return 0;
}

/* A program with long steps is steady only over a longer stretch. */
double pace_steady_from(const struct pace *pace, double seconds)
{
    for (int doublings = 0; pace->count; doublings++) {
        double start = last_of(pace)->time - ldexp(seconds, doublings);
        if (start < pace->rows[1].time)
            return 0;
        if (is_steady(pace, start))
            return first_steady_call(pace, start);
    }
    return 0;
}

bool pace_has_lasted(const struct pace *pace, double from, double seconds)
{
    const struct look *first = reaching(pace, from);
    return first && last_of(pace)->time - at_call(first, from).time >= seconds &&
           rises_between(first, last_of(pace)) >= 2;
}

/* Between two looks the order of the calls is not known, so those may differ too. */
static bool line_up(const struct look *after_a, const struct look *after_b, double calls)
{
    struct look a = at_call(after_a, calls), b = at_call(after_b, calls);
    double unlike = 0, loose_calls = 0, loose_bytes = 0;
    for (const struct look *const *after = (const struct look *[]){after_a, after_b, NULL}; *after;
         after++) {
        if ((*after)->calls > calls) {
            loose_calls += (*after)->calls - (*after)[-1].calls;
            loose_bytes += (*after)->bytes - (*after)[-1].bytes;
        }
    }
    for (size_t i = 0; i < PACE_KINDS; i++)
        unlike += fabs(a.kinds[i] - b.kinds[i]) / 2;
    return unlike <= ALIKE * calls + loose_calls &&
           fabs(a.bytes - b.bytes) <= ALIKE * fmax(a.bytes, b.bytes) + loose_bytes;
}

double pace_ratio(const struct pace *a, const struct pace *b, double from)
{
    if (!a->count || !b->count)
        return NAN;
    double to = fmin(last_of(a)->calls, last_of(b)->calls);
    /* Before the first look, a time is only a guess. */
    double seen = fmax(a->rows[1].calls, b->rows[1].calls);
    if (seen > from && seen < (from + to) / 2)
        from = seen;
    if (!(to > from) || !line_up(reaching(a, to), reaching(b, to), to))
        return NAN;
    return (pace_time_at(a, to) - pace_time_at(a, from)) /
           (pace_time_at(b, to) - pace_time_at(b, from));
}
