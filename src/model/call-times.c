#include "model/call-times.h"

#include <math.h>
#include <stdio.h>

#include "util/base.h"

struct sum {
    double count, bytes, seconds, error, squares;
    double unplaced; /* calls that may or may not be in the scope */
};

struct sizes call_sizes_covering(struct sizes sizes)
{
    unsigned last = size_bit_of(sizes.before - 1);
    return (struct sizes){(UINT64_C(1) << size_bit_of(sizes.from)) & ~UINT64_C(1),
                          last == 63 ? UINT64_MAX : UINT64_C(2) << last};
}

static bool is_function(const char *name, const char *wanted)
{
    return name && starts_with(name, wanted) &&
           (!name[strlen(wanted)] || same(name + strlen(wanted), "_c"));
}

static void add_rows(struct sum *sum, struct call_scope scope, const struct report *job, int sign)
{
    struct sizes covered = call_sizes_covering(scope.sizes);
    FOR_EACH (row, job->call_sizes) {
        if (!is_function(row->name, scope.name) ||
            (scope.comm && row->comm && !same(row->comm, scope.comm)) ||
            (row->size >= 0 && !sizes_have(covered, (uint64_t)row->size)))
            continue;
        if ((scope.comm && !row->comm) || (row->size < 0 && !sizes_are_all(covered))) {
            sum->unplaced += sign * (double)row->count;
            continue;
        }
        sum->count += sign * (double)row->count;
        sum->bytes += sign * (double)row->bytes;
        sum->seconds += sign * row->seconds;
        sum->error += sign * row->seconds_error;
        sum->squares += sign * row->squares;
    }
}

/* Student's t for a 95% interval, to within 2%. */
static double standard_errors(double freedom)
{
    return 1.96 + 2.37 / freedom + 2.9 / pow(freedom, 2) + 1.6 / pow(freedom, 3) +
           3.9 / pow(freedom, 4);
}

/* The ranks of one call wait for each other, so between them they are one observation. */
void call_times_between(struct change_time *row, struct call_scope scope, const struct report *from,
                        const struct report *to, int64_t ranks)
{
    struct sum sum = {0};
    add_rows(&sum, scope, to, 1);
    if (from)
        add_rows(&sum, scope, from, -1);
    row->count = row->bytes = UNKNOWN;
    row->seconds = row->per_call = row->low = row->high = NAN;
    if (!(sum.count >= 0 && sum.count < 0x1p63 && sum.bytes >= 0 && sum.bytes < 0x1p63) ||
        (sum.count == 0 && sum.unplaced > 0))
        return;
    row->count = (int64_t)sum.count;
    row->bytes = (int64_t)sum.bytes;
    row->seconds = sum.seconds >= 0 ? sum.seconds : NAN;
    if (!row->count)
        return;
    double mean = row->per_call = row->seconds / sum.count;
    double freedom = sum.count / (double)GREATER(ranks, 1) - 1;
    double variance = sum.squares / sum.count - mean * mean;
    if (freedom < 1 || isnan(variance))
        return;
    double margin = standard_errors(freedom) * sqrt(fmax(variance, 0) / freedom) +
                    fmax(sum.error, 0) / sum.count;
    row->low = fmax(mean - margin, 0);
    row->high = mean + margin;
}

const struct change_time *change_time_after(const struct report *job,
                                            const struct change_time *before)
{
    const struct change_time *end = job->change_times.rows + job->change_times.count;
    for (const struct change_time *row = before; row < end && row->change == before->change;
         row++) {
        if (row->after && same(row->name, before->name) && same(row->sizes, before->sizes))
            return row;
    }
    return NULL;
}

bool change_times_differ(const struct change_time *before, const struct change_time *after)
{
    return after->high < before->low || after->low > before->high;
}

struct phrase change_time_text(const struct change_time *row)
{
    if (row->count == 0)
        return (struct phrase){"no calls"};
    if (isnan(row->per_call))
        return (struct phrase){"unknown"};
    struct phrase made = text_duration(row->per_call);
    if (!isnan(row->high))
        snprintf(made.s, sizeof made.s, "%.16s (%.16s to %.16s)", text_duration(row->per_call).s,
                 text_duration(row->low).s, text_duration(row->high).s);
    return made;
}

struct phrase change_time_verdict(const struct change_time *before, const struct change_time *after)
{
    struct phrase made = {""};
    if (change_times_differ(before, after) && before->per_call > 0)
        snprintf(made.s, sizeof made.s, "%+.0f%%", 100 * (after->per_call / before->per_call - 1));
    else if (!isnan(before->high) && !isnan(after->high))
        made = (struct phrase){"no clear change"};
    return made;
}
