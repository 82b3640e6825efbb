#include "daemon/counters.h"

#include <math.h>
#include <stdlib.h>

#include "daemon/comm-views.h"
#include "daemon/merge.h"
#include "daemon/placement.h"
#include "daemon/process.h"
#include "daemon/tallies.h"
#include "daemon/trials.h"
#include "fabric/reader.h"
#include "util/base.h"

/* One function's calls, on a rank or on the host. */
struct function_total {
    struct total all;
    uint64_t sizes[SIZE_CLASSES];
};

static int64_t figure(uint64_t count)
{
    return (int64_t)LESSER(count, INT64_MAX);
}

static struct call call_row(enum call_id call, int64_t rank, const struct total *total)
{
    return (struct call){
        rank, call_types[call].name, figure(total->calls), figure(total->bytes), total->seconds,
        NULL, total->error};
}

static void report_calls(const struct function_total functions[CALL_COUNT], struct report *report)
{
    for (enum call_id call = CALL_NONE + 1; call < CALL_COUNT; call++) {
        const struct total *all = &functions[call].all;
        if (!all->calls)
            continue;
        *REPORT_ADD(report, calls) = call_row(call, UNKNOWN, all);
        for (int64_t size_class = 1; size_class < SIZE_CLASSES; size_class++) {
            uint64_t count = functions[call].sizes[size_class];
            if (count)
                *REPORT_ADD(report, size_counts) =
                    (struct size_count){call, size_class, figure(count)};
        }
    }
}

static void report_size(struct report *report, const struct page_group *group,
                        const struct total *total)
{
    unsigned bit = group->size_bit;
    *REPORT_ADD(report, call_sizes) = (struct call_size){
        .name = call_types[group->call].name,
        .comm = group->comm_id ? report_text(report, comm_id_text(group->comm_id).s) : NULL,
        .size = bit >= SIZE_BITS - 1 ? UNKNOWN : (INT64_C(1) << bit) & ~INT64_C(1),
        .count = figure(total->calls),
        .bytes = figure(total->bytes),
        .seconds = total->seconds,
        .seconds_error = total->error,
        .squares = total->squares,
    };
}

/* Adds the member's calls to `own` and to `functions`. */
static void add_groups(const struct member *member, struct total own[CALL_COUNT],
                       struct function_total functions[CALL_COUNT], struct report *report,
                       unsigned parts)
{
    static struct total totals[PAGE_GROUPS];
    for (size_t i = 1, count = tallies_of_groups(member, totals); i < count; i++) {
        struct page_group group = member->page->groups[i];
        if (group.call == CALL_NONE || group.call >= CALL_COUNT || !totals[i].calls)
            continue;
        total_add(&own[group.call], &totals[i]);
        total_add(&functions[group.call].all, &totals[i]);
        functions[group.call].sizes[group.size_bit % SIZE_BITS / 2] += totals[i].calls;
        if (parts & PART_CALL_SIZES)
            report_size(report, &group, &totals[i]);
    }
}

/* Threads that may be in MPI at once were so for their sum at most, and their longest at least. */
static void fill_in_time(struct rank *row, const struct member *member, const struct total *all)
{
    row->seconds = member_seconds(member);
    row->mpi_seconds = fmin(all->seconds, row->seconds);
    row->mpi_seconds_error = all->error;
    if (member->page->threads_overlap && member_threads(member) > 1)
        row->mpi_seconds_error += fmax(row->mpi_seconds - tallies_of_busiest_thread(member), 0);
    if (row->seconds > 0)
        row->mpi_share = row->mpi_seconds / row->seconds;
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

static void report_rank(const struct host *host, const struct member *member,
                        struct function_total functions[CALL_COUNT], struct report *report,
                        unsigned parts)
{
    struct total all = {0}, io = {0}, own[CALL_COUNT] = {0};
    add_groups(member, own, functions, report, parts);
    for (enum call_id call = CALL_NONE + 1; call < CALL_COUNT; call++) {
        if (!own[call].calls)
            continue;
        total_add(&all, &own[call]);
        if (call_moves_file_data(call_types[call].name))
            total_add(&io, &own[call]);
        if (parts & PART_RANK_CALLS)
            *REPORT_ADD(report, rank_calls) = call_row(call, member->page->rank, &own[call]);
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
    fill_in_time(row, member, &all);
    row->io_seconds = io.seconds;
    if (!member->gone)
        process_usage(row, member->proc_fd);
    placement_fill_rank(report, row, host, member);
    describe_call(report, row, member);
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

static struct comm *report_comm(const struct comm_view *view, struct report *report, int64_t *ranks)
{
    struct comm *row = REPORT_ADD(report, comms);
    uint64_t collectives = view->progress.furthest, unsuited = 0;
    for (size_t i = 0; i < view->progress.count; i++) {
        const struct comm_member *comm_member = &view->comm_members[i];
        const struct slot *slot = comm_member_slot(comm_member);
        uint16_t made_by = slot->made_by;
        unsuited = GREATER(unsuited, slot->unsuited);
        row->freed |= slot->freed != 0;
        row->made_by = made_by < CALL_COUNT ? call_types[made_by].name : NULL;
        if (!row->owners && slot->owners % PAGE_OWNERS)
            row->owners =
                report_printf(report, "%.*s", OWNERS_ROOM - 1,
                              comm_member->member->page->owners[slot->owners % PAGE_OWNERS]);
        if (!row->name && *slot->name)
            row->name = report_printf(report, "%.*s", COMM_NAME_ROOM - 1, slot->name);
    }
    row->members = ranks_before(view, UINT64_MAX, report, ranks);
    row->behind = ranks_before(view, collectives, report, ranks);
    row->id = report_text(report, comm_id_text(view->progress.id).s);
    row->size = view->progress.size;
    row->switchable = view->progress.switchable;
    row->collectives = figure(collectives);
    row->unsuited = figure(unsuited);
    row->job_change = view->progress.job_change;
    return row;
}

static void fill_in_comm(struct comm *row, const struct total *total)
{
    row->calls = figure(total->calls);
    row->bytes = figure(total->bytes);
    row->seconds = total->seconds;
    row->seconds_error = total->error;
}

static int view_by_id(const void *id, const void *view)
{
    uint64_t wanted = *(const uint64_t *)id, found = ((const struct comm_view *)view)->progress.id;
    return (wanted > found) - (wanted < found);
}

/* `sums` has one total for each view, and then one for the others. */
static void add_slots(const struct member *member, const struct comm_views *views,
                      struct total *sums)
{
    static struct total totals[PAGE_COMMS];
    size_t count = tallies_of_slots(member, totals);
    total_add(&sums[views->count], &totals[SLOT_OTHERS]);
    for (size_t slot = SLOT_WORLD; views->count && slot < count; slot++) {
        uint64_t id = member->page->slots[slot].id;
        const struct comm_view *view =
            bsearch(&id, views->rows, views->count, sizeof *view, view_by_id);
        if (view)
            total_add(&sums[view - views->rows], &totals[slot]);
    }
}

void counters_report_comms(const struct host *host, struct report *report)
{
    struct comm_views views = comm_views_take(host);
    struct total *sums = calloc(views.count + 1, sizeof *sums);
    report->failed |= !sums;
    for (size_t i = 0; sums && i < host->count; i++)
        add_slots(&host->members[i], &views, sums);
    for (size_t i = 0; sums && i < views.count; i++) {
        int64_t *ranks = calloc(views.rows[i].progress.count, sizeof *ranks);
        report->failed |= !ranks;
        if (ranks)
            fill_in_comm(report_comm(&views.rows[i], report, ranks), &sums[i]);
        free(ranks);
    }
    if (sums && sums[views.count].calls) {
        struct comm *row = REPORT_ADD(report, comms);
        row->id = OTHER_COMMS;
        fill_in_comm(row, &sums[views.count]);
    }
    free(sums);
    comm_views_free(&views);
}

void counters_report(const struct host *host, struct report *report, unsigned parts)
{
    if (parts & PART_TRIALS)
        trials_report(host, report);
    fabric_report(host->name, host_is_over(host), report, parts);
    placement_report(host, report, parts);
    if (!(parts & (PART_COUNTERS | PART_RANK_CALLS | PART_CALL_SIZES)))
        return;
    static struct function_total functions[CALL_COUNT];
    memset(functions, 0, sizeof functions);
    FOR_EACH_MEMBER (member, host)
        report_rank(host, member, functions, report, parts);
    merge_call_sizes(report);
    if (parts & PART_COUNTERS) {
        report_calls(functions, report);
        counters_report_comms(host, report);
    }
}
