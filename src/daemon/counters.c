#include "daemon/counters.h"

#include <inttypes.h>
#include <stdlib.h>

#include "daemon/comm-views.h"
#include "daemon/placement.h"
#include "daemon/process.h"
#include "daemon/trials.h"
#include "fabric/reader.h"
#include "util/base.h"

struct call_total {
    struct tally tally;
    uint64_t ns;
};

static void add_tally(struct tally *sum, struct tally more)
{
    sum->calls += more.calls;
    sum->bytes += more.bytes;
}

static int64_t figure(uint64_t count)
{
    return (int64_t)LESSER(count, INT64_MAX);
}

static void add_calls(struct call_total totals[CALL_COUNT], const struct member *member)
{
    for (enum call_id call = CALL_NONE + 1; call < CALL_COUNT; call++)
        totals[call].ns += member->page->call_ns[call];
    for (uint32_t i = 0, threads = member_threads(member); i < threads; i++) {
        for (enum call_id call = CALL_NONE + 1; call < CALL_COUNT; call++)
            add_tally(&totals[call].tally, member->page->threads[i].by_call[call]);
    }
}

static void add_sizes(uint64_t sizes[SIZE_CLASSES], const struct member *member, enum call_id call)
{
    for (uint32_t i = 0, threads = member_threads(member); i < threads; i++) {
        const struct thread_stats *stats = &member->page->threads[i];
        for (size_t size = 1; stats->by_call[call].bytes && size < SIZE_CLASSES; size++)
            sizes[size] += stats->sizes[call][size];
    }
}

/* Wrappers that move no data keep no sizes, so the smallest class is whatever is left over. */
const char *counters_sizes(struct report *report, uint64_t calls,
                           const uint64_t sizes[SIZE_CLASSES])
{
    struct buffer text = {0};
    uint64_t smallest = calls;
    for (size_t size = 1; size < SIZE_CLASSES; size++)
        smallest -= LESSER(smallest, sizes[size]);
    if (smallest)
        buffer_printf(&text, "0=%" PRIu64, smallest);
    for (size_t size = 1; size < SIZE_CLASSES; size++) {
        if (sizes[size])
            buffer_printf(&text, "%s%" PRIu64 "=%" PRIu64, text.size ? "," : "",
                          UINT64_C(1) << 2 * size, sizes[size]);
    }
    const char *kept = report_text(report, text.data);
    buffer_free(&text);
    return kept;
}

static struct call call_row(enum call_id call, int64_t rank, const struct call_total *total)
{
    return (struct call){rank,
                         call_types[call].name,
                         figure(total->tally.calls),
                         figure(total->tally.bytes),
                         seconds_of(figure(total->ns)),
                         NULL};
}

static void report_calls(const struct host *host, struct report *report)
{
    struct call_total totals[CALL_COUNT] = {0};
    FOR_EACH_MEMBER (member, host)
        add_calls(totals, member);
    for (enum call_id call = CALL_NONE + 1; call < CALL_COUNT; call++) {
        const struct call_total *total = &totals[call];
        uint64_t sizes[SIZE_CLASSES] = {0};
        if (!total->tally.calls && !total->ns)
            continue;
        struct call *row = REPORT_ADD(report, calls);
        *row = call_row(call, UNKNOWN, total);
        FOR_EACH_MEMBER (member, host)
            add_sizes(sizes, member, call);
        row->sizes = total->tally.bytes ? counters_sizes(report, total->tally.calls, sizes) : NULL;
    }
}

static void describe_call(struct report *report, struct rank *row, const struct member *member)
{
    if (!member->seen.stats)
        return;
    const struct call_type *type = &call_types[member->seen.call];
    const struct thread_state *now = &member->seen.stats->now;
    uint32_t slot = now->slot;
    row->call = type->name;
    if (!member->gone)
        row->call_seconds = seconds_of(clock_ns() - member->seen.since);
    if (type->has_comm && slot < PAGE_COMMS)
        row->comm =
            slot ? report_text(report, comm_id_text(member->page->slots[slot].id).s) : OTHER_COMMS;
    if (type->has_peer && (now->peer >= 0 || now->peer == member->page->any_source)) {
        row->peer = GREATER(now->peer, -1);
        row->tag = GREATER(now->tag, -1);
    }
}

static void report_rank(const struct host *host, const struct member *member, struct report *report,
                        unsigned parts)
{
    struct tally all = {0};
    struct call_total totals[CALL_COUNT] = {0};
    uint64_t mpi_ns = 0;
    add_calls(totals, member);
    for (enum call_id call = CALL_NONE + 1; call < CALL_COUNT; call++) {
        struct call_total total = totals[call];
        add_tally(&all, total.tally);
        mpi_ns += total.ns;
        if (parts & PART_RANK_CALLS && (total.tally.calls || total.ns))
            *REPORT_ADD(report, rank_calls) = call_row(call, member->page->rank, &total);
    }
    if (!(parts & PART_COUNTERS))
        return;
    struct rank *row = REPORT_ADD(report, ranks);
    row->rank = member->page->state == PAGE_STARTING ? UNKNOWN : member->page->rank;
    row->host = host->name;
    row->pid = member->pid > 0 ? member->pid : UNKNOWN;
    row->state = member_state(member);
    row->calls = figure(all.calls);
    row->bytes = figure(all.bytes);
    row->seconds = seconds_of(figure(member->page->sampled_ns));
    row->mpi_seconds = seconds_of(figure(mpi_ns));
    if (row->seconds > 0)
        row->mpi_share = LESSER(row->mpi_seconds / row->seconds, 1);
    if (!member->gone)
        process_usage(row, member->proc_fd);
    placement_fill_rank(report, row, host, member);
    describe_call(report, row, member);
}

static void add_slot(struct tally *sum, const struct member *member, uint32_t slot)
{
    for (uint32_t i = 0, threads = member_threads(member); i < threads; i++)
        add_tally(sum, member->page->threads[i].by_slot[slot]);
}

/* The members that have entered fewer blocking collectives than this, or NULL if there are none. */
static const char *ranks_before(const struct comm_view *view, uint64_t call, struct report *report,
                                int64_t *ranks)
{
    struct buffer text = {0};
    size_t count = 0;
    for (size_t i = 0; i < view->progress.count; i++) {
        if (comm_member_slot(&view->comm_members[i])->collectives < call)
            ranks[count++] = view->comm_members[i].member->page->rank;
    }
    text_ranges(&text, ranks, count);
    const char *kept = report_text(report, text.data);
    buffer_free(&text);
    return kept;
}

static void report_comm(const struct comm_view *view, struct report *report, int64_t *ranks)
{
    struct comm *row = REPORT_ADD(report, comms);
    struct tally all = {0};
    uint64_t collectives = view->progress.furthest, unsuited = 0;
    for (size_t i = 0; i < view->progress.count; i++) {
        const struct comm_member *comm_member = &view->comm_members[i];
        const struct slot *slot = comm_member_slot(comm_member);
        uint16_t made_by = slot->made_by;
        add_slot(&all, comm_member->member, comm_member->slot);
        unsuited = GREATER(unsuited, slot->unsuited);
        row->freed |= slot->freed != 0;
        row->made_by = made_by < CALL_COUNT ? call_types[made_by].name : NULL;
        if (!row->name && *slot->name)
            row->name = report_printf(report, "%.*s", COMM_NAME_ROOM - 1, slot->name);
    }
    row->members = ranks_before(view, UINT64_MAX, report, ranks);
    row->behind = ranks_before(view, collectives, report, ranks);
    row->id = report_text(report, comm_id_text(view->progress.id).s);
    row->size = view->progress.size;
    row->switchable = view->progress.switchable;
    row->calls = figure(all.calls);
    row->bytes = figure(all.bytes);
    row->collectives = figure(collectives);
    row->unsuited = figure(unsuited);
    row->job_change = view->progress.job_change;
}

void counters_report_comms(const struct host *host, struct report *report)
{
    struct comm_views views = comm_views_take(host);
    FOR_EACH (view, views) {
        int64_t *ranks = calloc(view->progress.count, sizeof *ranks);
        report->failed |= !ranks;
        if (ranks)
            report_comm(view, report, ranks);
        free(ranks);
    }
    comm_views_free(&views);

    struct tally others = {0};
    FOR_EACH_MEMBER (member, host)
        add_slot(&others, member, SLOT_OTHERS);
    if (others.calls) {
        struct comm *row = REPORT_ADD(report, comms);
        row->id = OTHER_COMMS;
        row->calls = figure(others.calls);
        row->bytes = figure(others.bytes);
    }
}

void counters_report(const struct host *host, struct report *report, unsigned parts)
{
    if (parts & PART_TRIALS)
        trials_report(host, report);
    fabric_report(host->name, host_is_over(host), report, parts);
    placement_report(host, report, parts);
    if (!(parts & (PART_COUNTERS | PART_RANK_CALLS)))
        return;
    FOR_EACH_MEMBER (member, host)
        report_rank(host, member, report, parts);
    if (parts & PART_COUNTERS) {
        report_calls(host, report);
        counters_report_comms(host, report);
    }
}
