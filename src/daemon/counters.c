#include "daemon/counters.h"

#include <inttypes.h>
#include <stdlib.h>

#include "daemon/comm-views.h"
#include "daemon/fabric.h"
#include "daemon/process.h"
#include "daemon/trials.h"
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
    for (uint32_t i = 0, lanes = member_lanes(member); i < lanes; i++) {
        for (enum call_id call = CALL_NONE + 1; call < CALL_COUNT; call++)
            add_tally(&totals[call].tally, member->page->lanes[i].by_call[call]);
    }
}

static void add_sizes(uint64_t sizes[SIZE_CLASSES], const struct member *member, enum call_id call)
{
    for (uint32_t i = 0, lanes = member_lanes(member); i < lanes; i++) {
        const struct lane *lane = &member->page->lanes[i];
        for (size_t size = 1; lane->by_call[call].bytes && size < SIZE_CLASSES; size++)
            sizes[size] += lane->sizes[call][size];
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
    if (!member->seen.lane)
        return;
    const struct call_type *type = &call_types[member->seen.call];
    const struct lane_state *now = &member->seen.lane->now;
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
    row->rank = member->page->state == RANK_STARTING ? UNKNOWN : member->page->rank;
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
    describe_call(report, row, member);
}

static void add_slot(struct tally *sum, const struct member *member, uint32_t slot)
{
    for (uint32_t i = 0, lanes = member_lanes(member); i < lanes; i++)
        add_tally(sum, member->page->lanes[i].by_slot[slot]);
}

/* The members that have entered fewer blocking collectives than this, or NULL if there are none. */
static const char *ranks_before(const struct circle *circle, uint64_t call, struct report *report,
                                int64_t *ranks)
{
    struct buffer text = {0};
    size_t count = 0;
    for (size_t i = 0; i < circle->standing.count; i++) {
        if (seat_slot(&circle->seats[i])->collectives < call)
            ranks[count++] = circle->seats[i].member->page->rank;
    }
    text_ranges(&text, ranks, count);
    const char *kept = report_text(report, text.data);
    buffer_free(&text);
    return kept;
}

static void report_comm(const struct circle *circle, struct report *report, int64_t *ranks)
{
    struct comm *row = REPORT_ADD(report, comms);
    struct tally all = {0};
    uint64_t collectives = circle->standing.furthest, unsuited = 0;
    for (size_t i = 0; i < circle->standing.count; i++) {
        const struct seat *seat = &circle->seats[i];
        const struct slot *slot = seat_slot(seat);
        uint16_t made_by = slot->made_by;
        add_slot(&all, seat->member, seat->slot);
        unsuited = GREATER(unsuited, slot->unsuited);
        row->freed |= slot->freed != 0;
        row->made_by = made_by < CALL_COUNT ? call_types[made_by].name : NULL;
        if (!row->name && *slot->name)
            row->name = report_printf(report, "%.*s", COMM_NAME_ROOM - 1, slot->name);
    }
    row->members = ranks_before(circle, UINT64_MAX, report, ranks);
    row->behind = ranks_before(circle, collectives, report, ranks);
    row->id = report_text(report, comm_id_text(circle->standing.id).s);
    row->size = circle->standing.size;
    row->switchable = circle->standing.switchable;
    row->calls = figure(all.calls);
    row->bytes = figure(all.bytes);
    row->collectives = figure(collectives);
    row->unsuited = figure(unsuited);
    row->job_change = circle->standing.job_change;
}

void counters_report_comms(const struct host *host, struct report *report)
{
    struct survey survey = survey_take(host);
    FOR_EACH (circle, survey) {
        int64_t *ranks = calloc(circle->standing.count, sizeof *ranks);
        report->failed |= !ranks;
        if (ranks)
            report_comm(circle, report, ranks);
        free(ranks);
    }
    survey_free(&survey);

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
    fabric_report(host, report, parts);
    if (!(parts & (PART_COUNTERS | PART_RANK_CALLS)))
        return;
    FOR_EACH_MEMBER (member, host)
        report_rank(host, member, report, parts);
    if (parts & PART_COUNTERS) {
        report_calls(host, report);
        counters_report_comms(host, report);
    }
}
