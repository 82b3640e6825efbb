#include "daemon/merge.h"

#include <inttypes.h>

#include "daemon/comm-views.h"
#include "daemon/context.h"
#include "daemon/counters.h"
#include "daemon/deaths.h"
#include "daemon/stacks.h"
#include "daemon/waits.h"
#include "model/call.h"
#include "util/base.h"
#include "util/ranges.h"

size_t merge_fold(struct report *report, void *rows, size_t count, size_t size, comparison *compare,
                  folding *combine)
{
    char *bytes = rows;
    size_t kept = 0;
    if (count)
        qsort(rows, count, size, compare);
    for (size_t first = 0, end; first < count; first = end) {
        for (end = first + 1; end < count && !compare(bytes + first * size, bytes + end * size);)
            end++;
        if (end - first > 1)
            combine(report, bytes + first * size, end - first);
        memmove(bytes + kept++ * size, bytes + first * size, size);
    }
    return kept;
}

int64_t merge_sum(int64_t a, int64_t b)
{
    int64_t total;
    if (a == UNKNOWN || b == UNKNOWN)
        return UNKNOWN;
    return __builtin_add_overflow(a, b, &total) ? INT64_MAX : total;
}

static int by_name(const void *a, const void *b)
{
    return strcmp(text_or(((const struct call *)a)->name, ""),
                  text_or(((const struct call *)b)->name, ""));
}

static void fold_calls(struct report *unused, void *rows, size_t count)
{
    (void)unused;
    for (struct call *all = rows, *more = all + 1; more < all + count; more++) {
        all->count = merge_sum(all->count, more->count);
        all->bytes = merge_sum(all->bytes, more->bytes);
        all->seconds += more->seconds;
        all->seconds_error += more->seconds_error;
    }
}

static int by_call_and_class(const void *a, const void *b)
{
    const struct size_count *first = a, *second = b;
    int order = ORDER_OF(first->call, second->call);
    return order ? order : ORDER_OF(first->size_class, second->size_class);
}

static void fold_size_counts(struct report *unused, void *rows, size_t count)
{
    (void)unused;
    for (struct size_count *all = rows, *more = all + 1; more < all + count; more++)
        all->count = merge_sum(all->count, more->count);
}

/* The smallest class is whatever is left over. */
static const char *sizes_text(struct report *report, const struct call *call)
{
    struct buffer larger = {0};
    int64_t smallest = call->count;
    FOR_EACH (bar, report->size_counts) {
        if (bar->call <= CALL_NONE || bar->call >= CALL_COUNT || bar->size_class < 1 ||
            bar->size_class >= SIZE_CLASSES || bar->count <= 0 ||
            !same(call_types[bar->call].name, call->name))
            continue;
        buffer_printf(&larger, ",%" PRIu64 "=%" PRId64, UINT64_C(1) << 2 * bar->size_class,
                      bar->count);
        smallest -= LESSER(smallest, bar->count);
    }
    const char *text =
        smallest > 0 ? report_printf(report, "0=%" PRId64 "%s", smallest, buffer_text(&larger))
                     : report_text(report, larger.data ? larger.data + 1 : NULL);
    buffer_free(&larger);
    return text;
}

void merge_sizes_into_calls(struct report *report)
{
    FOR_EACH (call, report->calls)
        call->sizes = call->bytes > 0 ? sizes_text(report, call) : NULL;
    report->size_counts.count = 0;
}

const char *merge_ranges(struct report *report, struct buffer *set)
{
    struct buffer text = {0};
    ranges_text(&text, set);
    const char *kept = report_text(report, text.data);
    buffer_free(&text);
    return kept;
}

static int place_of(const char *id)
{
    return same(id, "world") ? 0 : same(id, "self") ? 1 : same(id, OTHER_COMMS) ? 3 : 2;
}

static int by_id(const void *a, const void *b)
{
    const char *first = text_or(((const struct comm *)a)->id, "");
    const char *second = text_or(((const struct comm *)b)->id, "");
    int order = place_of(first) - place_of(second);
    return order ? order : strcmp(first, second);
}

static void fold_comms(struct report *report, void *rows, size_t count)
{
    struct comm *comms = rows, all = *comms;
    for (size_t i = 1; i < count; i++) {
        all.name = text_or(all.name, comms[i].name);
        all.owners = text_or(all.owners, comms[i].owners);
        all.switchable &= comms[i].switchable;
        all.freed |= comms[i].freed;
        all.calls = merge_sum(all.calls, comms[i].calls);
        all.bytes = merge_sum(all.bytes, comms[i].bytes);
        all.seconds_error += comms[i].seconds_error;
        all.seconds += comms[i].seconds;
        all.collectives = GREATER(all.collectives, comms[i].collectives);
        all.unsuited = GREATER(all.unsuited, comms[i].unsuited);
        all.job_change = LESSER(all.job_change, comms[i].job_change);
    }
    struct buffer members = {0}, behind = {0};
    for (size_t i = 0; i < count; i++) {
        ranges_add(&members, comms[i].members);
        if (comms[i].collectives != UNKNOWN)
            ranges_add(&behind,
                       comms[i].collectives < all.collectives ? comms[i].members : comms[i].behind);
    }
    all.members = merge_ranges(report, &members);
    all.behind = merge_ranges(report, &behind);
    *comms = all;
}

static int by_rank(const void *a, const void *b)
{
    return ORDER_OF(((const struct rank *)a)->rank, ((const struct rank *)b)->rank);
}

static int by_name_comm_size(const void *a, const void *b)
{
    const struct call_size *first = a, *second = b;
    int order = strcmp(text_or(first->name, ""), text_or(second->name, ""));
    order = order ? order : strcmp(text_or(first->comm, ""), text_or(second->comm, ""));
    return order ? order : ORDER_OF(first->size, second->size);
}

static void fold_call_sizes(struct report *unused, void *rows, size_t count)
{
    (void)unused;
    for (struct call_size *all = rows, *more = all + 1; more < all + count; more++) {
        all->count = merge_sum(all->count, more->count);
        all->bytes = merge_sum(all->bytes, more->bytes);
        all->seconds += more->seconds;
        all->seconds_error += more->seconds_error;
        all->squares += more->squares;
    }
}

void merge_call_sizes(struct report *report)
{
    report->call_sizes.count =
        merge_fold(report, report->call_sizes.rows, report->call_sizes.count,
                   sizeof(struct call_size), by_name_comm_size, fold_call_sizes);
}

void merge_rows(struct report *report)
{
    waits_merge(report);
    merge_call_sizes(report);
    report->calls.count = merge_fold(report, report->calls.rows, report->calls.count,
                                     sizeof(struct call), by_name, fold_calls);
    report->size_counts.count =
        merge_fold(report, report->size_counts.rows, report->size_counts.count,
                   sizeof(struct size_count), by_call_and_class, fold_size_counts);
    report->comms.count = merge_fold(report, report->comms.rows, report->comms.count,
                                     sizeof(struct comm), by_id, fold_comms);
    context_merge(report);
    stacks_merge(report);
    deaths_merge(report);
    if (report->ranks.count)
        qsort(report->ranks.rows, report->ranks.count, sizeof(struct rank), by_rank);
}

static int by_number(const void *a, const void *b)
{
    return ORDER_OF(((const struct progress *)a)->id, ((const struct progress *)b)->id);
}

static void fold_progress(struct report *unused, void *rows, size_t count)
{
    (void)unused;
    for (size_t i = 1; i < count; i++)
        progress_add(rows, (struct progress *)rows + i);
}

void merge_progress(struct buffer *progress_list)
{
    size_t size = sizeof(struct progress);
    progress_list->size = size * merge_fold(NULL, progress_list->data, progress_list->size / size,
                                            size, by_number, fold_progress);
}
