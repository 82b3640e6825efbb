#include "util/ranges.h"

#include <inttypes.h>

#include "util/base.h"

struct span {
    int64_t first, last;
};

/* Moves *at past the next item that is a span of numbers. False at the end. */
static bool next_span(const char **at, struct span *span)
{
    while (*at && **at) {
        char *end;
        span->first = strtoll(*at, &end, 10);
        bool is_number = end != *at;
        span->last = *end == '-' ? strtoll(end + 1, &end, 10) : span->first;
        *at = end + (*end != '\0');
        if (is_number && span->first >= 0 && span->first <= span->last && span->last <= INT32_MAX)
            return true;
    }
    return false;
}

/* The list starts at `start` in the buffer. */
static void print_span(struct buffer *out, size_t start, struct span span)
{
    buffer_printf(out, "%s%" PRId64, out->size > start ? "," : "", span.first);
    if (span.last > span.first)
        buffer_printf(out, "-%" PRId64, span.last);
}

void ranges_add(struct buffer *set, const char *text)
{
    for (struct span span; next_span(&text, &span);)
        buffer_add(set, &span, sizeof span);
}

static int by_first(const void *a, const void *b)
{
    int64_t one = ((const struct span *)a)->first, other = ((const struct span *)b)->first;
    return (one > other) - (one < other);
}

void ranges_text(struct buffer *out, struct buffer *set)
{
    struct span *rows = (struct span *)set->data;
    size_t count = set->size / sizeof *rows, start = out->size;
    if (count)
        qsort(rows, count, sizeof *rows, by_first);
    for (size_t i = 0; i < count;) {
        struct span span = rows[i];
        for (i++; i < count && rows[i].first <= span.last + 1; i++)
            span.last = GREATER(span.last, rows[i].last);
        print_span(out, start, span);
    }
    out->failed |= set->failed;
    buffer_free(set);
}

bool ranges_has(const char *text, int64_t number)
{
    for (struct span span; next_span(&text, &span) && span.first <= number;) {
        if (number <= span.last)
            return true;
    }
    return false;
}

int64_t ranges_count(const char *text)
{
    int64_t count = 0;
    for (struct span span; next_span(&text, &span);)
        count += span.last - span.first + 1;
    return count;
}

void ranges_subtract(struct buffer *out, const char *all, const char *without)
{
    size_t start = out->size;
    struct span gap;
    bool has_gap = next_span(&without, &gap);
    for (struct span span; next_span(&all, &span);) {
        while (has_gap && gap.first <= span.last) {
            if (gap.first > span.first)
                print_span(out, start, (struct span){span.first, gap.first - 1});
            span.first = GREATER(span.first, gap.last + 1);
            if (gap.last > span.last)
                break;
            has_gap = next_span(&without, &gap);
        }
        if (span.first <= span.last)
            print_span(out, start, span);
    }
}
