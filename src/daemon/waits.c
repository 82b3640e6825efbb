#include "daemon/waits.h"

#include "daemon/comm-views.h"
#include "daemon/merge.h"
#include "daemon/process.h"
#include "daemon/tallies.h"
#include "launch/rank-environment.h"
#include "util/base.h"

enum { MOST_OF_RANK = 64, MOST_ARRIVALS_PER_RANK = 32, MOST_SITES = 1024 };

/* Smaller transfers are over, if they can be at all, before a rank counts as waiting. */
#define LARGE ((uint64_t)(SLOWEST_LINK * LONG_WAIT))

struct describing {
    struct report *report;
    const struct member *member;
    struct wait common;
    size_t first; /* of the rank's rows */
    bool has_more;
};

static int64_t site_id(struct report *report, const struct member *member, uintptr_t address)
{
    struct report text = {0};
    struct code_address code = member_code_address(member, address, &text);
    int64_t id = UNKNOWN;
    if (address && code.object)
        id = (int64_t)(hash_text((uint64_t)code.offset, code.object) >> 12); /* exact in JSON */
    bool is_new = id != UNKNOWN && report->wait_sites.count < MOST_SITES;
    FOR_EACH (site, report->wait_sites)
        is_new &= site->id != id;
    if (is_new)
        report_add_copy(
            report, TABLE_wait_sites,
            &(struct wait_site){id, code.object, code.build_id, code.offset, .line = UNKNOWN});
    report_free(&text);
    return id;
}

static const struct slot *slot_at(const struct member *member, uint32_t index)
{
    const struct slot *slot = &member->page->slots[index % PAGE_COMMS];
    return index >= SLOT_WORLD && index < PAGE_COMMS && slot->id ? slot : NULL;
}

static int64_t started_on(const struct slot *slot)
{
    return (int64_t)((slot->collectives + slot->other_collectives) & INT64_MAX);
}

static struct wait *add_row(struct describing *it, enum wait_kind kind, const char *operation)
{
    static struct wait no_room;
    bool fits = it->report->waits.count - it->first < MOST_OF_RANK;
    struct wait *row = fits ? REPORT_ADD(it->report, waits) : &no_room;
    it->has_more |= !fits;
    *row = it->common;
    row->kind = kind;
    row->operation = operation;
    return row;
}

static enum wait_kind kind_of(const struct call_type *type, const struct slot *slot,
                              bool is_request)
{
    if (!slot || (is_request && (type->awaits == AWAITS_BOTH ||
                                 (type->is_persistent && type->awaits == AWAITS_MEMBERS))))
        return WAIT_OTHER;
    if (type->awaits == AWAITS_MEMBERS)
        return WAIT_COLLECTIVE;
    if (type->awaits == AWAITS_RECEIVER)
        return WAIT_SEND;
    return type->has_peer && type->awaits != AWAITS_NOTHING ? WAIT_RECEIVE : WAIT_OTHER;
}

static void set_peer(struct wait *row, const struct slot *slot, int32_t peer, int32_t tag)
{
    row->peer = GREATER(peer, -1);
    row->tag = GREATER(tag, -1);
    row->peer_place = peer < 0 ? UNKNOWN : (int64_t)peer + slot->first_peer_place;
}

/* NULL if its peer is MPI_PROC_NULL. */
static struct wait *add_operation(struct describing *it, struct call_note note, bool is_request)
{
    const struct call_type *type = &call_types[note.call];
    const struct slot *slot = type->has_comm ? slot_at(it->member, note.slot) : NULL;
    if (type->has_peer && note.peer < 0 && note.peer != it->member->page->any_source)
        return NULL;
    struct wait *row = add_row(it, kind_of(type, slot, is_request), type->name);
    if (is_request)
        row->posted = site_id(it->report, it->member, note.caller);
    if (!slot)
        return row;
    row->comm = report_text(it->report, comm_id_text(slot->id).s);
    if (row->kind == WAIT_COLLECTIVE) {
        row->number = started_on(slot);
        row->number -= is_request ? (uint32_t)row->number - (uint32_t)note.tag : 0;
    } else if (row->kind != WAIT_OTHER) {
        set_peer(row, slot, note.peer, note.tag);
        if (type->has_size && (note.bytes || is_request))
            row->bytes = (int64_t)(note.bytes & INT64_MAX);
    }
    return row;
}

static void add_exchange(struct describing *it, const struct thread_stats *stats,
                         struct call_note note)
{
    const struct slot *slot = slot_at(it->member, note.slot);
    uint64_t sent = note.bytes ? LESSER(stats->last.sent, note.bytes) : 0;
    int32_t destination = stats->waits.destination;
    note.bytes -= sent;
    add_operation(it, note, false);
    if (!slot || destination < 0)
        return;
    struct wait *row = add_row(it, WAIT_SEND, call_types[note.call].name);
    row->comm = report_text(it->report, comm_id_text(slot->id).s);
    row->bytes = sent ? (int64_t)(sent & INT64_MAX) : UNKNOWN;
    set_peer(row, slot, destination, stats->waits.send_tag);
}

static bool is_noted(const struct member *member, const struct request_note *note)
{
    return note->posted.call && note->posted.call < CALL_COUNT &&
           note->handle != member->page->waits.complete_handle;
}

static void add_requests(struct describing *it, const struct thread_waits *waits, uint32_t mark,
                         uint32_t earlier_mark)
{
    for (size_t i = 0; i < COUNT_OF(waits->requests); i++) {
        struct request_note note = waits->requests[i];
        if (note.mark && (note.mark == mark || note.mark == earlier_mark) &&
            is_noted(it->member, &note))
            add_operation(it, note.posted, true);
    }
    if (waits->unknown && (waits->unknown == mark || waits->unknown == earlier_mark))
        add_row(it, WAIT_OTHER, NULL);
}

static void add_polls(struct describing *it, const struct thread_stats *stats)
{
    const struct idle *idle = &it->member->idle;
    add_requests(it, &stats->waits, idle->mark, idle->earlier_mark);
    for (size_t i = 0; i < THREAD_PROBES; i++) {
        struct call_note probe = stats->waits.probes[i];
        if (probe.call && probe.call < CALL_COUNT &&
            (probe.shape == (uint16_t)idle->mark ||
             (idle->earlier_mark && probe.shape == (uint16_t)idle->earlier_mark)))
            add_operation(it, probe, false);
    }
}

/* 0 unless the thread is in a blocking wait for requests. */
static uint32_t mark_of_wait(const struct thread_stats *stats, uint32_t call)
{
    enum call_awaits awaits = call < CALL_COUNT ? call_types[call].awaits : AWAITS_NOTHING;
    return awaits == AWAITS_ALL   ? stats->waits.mark + MARK_ALL
           : awaits == AWAITS_ANY ? stats->waits.mark + MARK_ANY
                                  : 0;
}

static void add_thread(struct describing *it, const struct thread_stats *stats)
{
    struct call_note now;
    memcpy(&now, &stats->now, sizeof now);
    size_t before = it->report->waits.count;
    it->common.polling = !now.call || (now.call < CALL_COUNT && it->member->idle.polls &&
                                       call_types[now.call].awaits == AWAITS_POLL);
    if (it->common.polling)
        now.call = it->member->idle.polls ? stats->waits.poll_call : CALL_NONE;
    if (!now.call || now.call >= CALL_COUNT || now.call == it->member->page->waits.outer_call)
        return;
    it->common.call = call_types[now.call].name;
    it->common.site = site_id(it->report, it->member, now.caller);
    if (it->common.polling)
        add_polls(it, stats);
    else if (mark_of_wait(stats, now.call))
        add_requests(it, &stats->waits, mark_of_wait(stats, now.call), 0);
    else if (call_types[now.call].awaits == AWAITS_BOTH)
        add_exchange(it, stats, now);
    else
        add_operation(it, now, false);
    if (it->report->waits.count == before)
        add_row(it, WAIT_OTHER, it->common.call);
}

static void add_outer_call(struct describing *it, uint32_t call)
{
    const struct page *page = it->member->page;
    it->common.polling = false;
    it->common.call = call_types[call].name;
    it->common.site = site_id(it->report, it->member, page->waits.outer_caller);
    struct wait *row =
        add_row(it, call == CALL_Finalize ? WAIT_FINALIZE : WAIT_INIT, it->common.call);
    bool past_callbacks = page->state == PAGE_FINISHED;
    for (uint32_t i = 0, threads = member_threads(it->member); i < threads; i++)
        past_callbacks |= page->threads[i].now.call == CALL_Finalize;
    if (call != CALL_Finalize || !past_callbacks)
        row->doubt = call == CALL_Finalize ? "a callback is running in MPI_Finalize"
                                           : "starting may just be slow";
}

/* Large transfers that the rank does not wait for, and is not known to have completed. */
static void add_open_requests(struct describing *it, const struct thread_stats *stats)
{
    uint32_t awaited = mark_of_wait(stats, stats->now.call);
    for (size_t i = 0; i < COUNT_OF(stats->waits.requests); i++) {
        struct request_note note = stats->waits.requests[i];
        if (!is_noted(it->member, &note) || note.posted.bytes < LARGE ||
            (awaited && note.mark == awaited))
            continue;
        const struct call_type *type = &call_types[note.posted.call];
        if (!type->has_size || (note.mark % MARK_STEP == MARK_ALL && !type->is_persistent))
            continue;
        struct wait *row = add_operation(it, note.posted, true);
        if (row && row->kind != WAIT_SEND && row->kind != WAIT_RECEIVE)
            row->doubt = "a large transfer may still be under way";
        if (row)
            row->kind = row->kind == WAIT_SEND ? WAIT_OPEN_SEND : WAIT_OPEN_RECEIVE;
    }
}

static bool has_buffered_much(const struct member *member)
{
    static struct total totals[PAGE_GROUPS];
    for (size_t i = 0, count = tallies_of_groups(member, totals); i < count; i++) {
        uint16_t call = member->page->groups[i].call;
        if (call < CALL_COUNT && strcasestr(text_or(call_types[call].name, ""), "bsend") &&
            totals[i].bytes >= LARGE)
            return true;
    }
    return false;
}

static void add_waiting(struct describing *it)
{
    const struct member *member = it->member;
    uint32_t outer = member->page->waits.outer_call, threads = member_threads(member);
    it->common.doubt =
        has_buffered_much(member) ? "a buffered send may still be under way" : member->idle.doubt;
    for (uint32_t i = 0; i < threads; i++)
        add_thread(it, &member->page->threads[i]);
    if (it->report->waits.count == it->first && outer && outer < CALL_COUNT)
        add_outer_call(it, outer);
    for (uint32_t i = 0; i < threads && it->report->waits.count > it->first; i++)
        add_open_requests(it, &member->page->threads[i]);
    if (it->has_more && !it->report->failed)
        it->report->waits.rows[it->first].doubt = "a rank has too many requests to list";
}

/* A launcher wakes a stopped rank in order to end it, so from then on the old doubts stand. */
static void add_member(struct report *report, struct member *member, bool is_ending)
{
    struct describing it = {report, member, *REPORT_ADD(report, waits), 0, false};
    if (report->failed)
        return;
    it.first = --report->waits.count;
    if (member->page->rank < 0)
        return;
    it.common.rank = member->page->rank;
    it.common.seconds = seconds_of(member->idle.ns);
    bool is_finished = member_state(member) == RANK_FINISHED && !member->page->waits.outer_call;
    bool is_long_gone = seconds_of(member->idle.gone_ns) > LONG_WAIT;
    if (!is_finished && !is_long_gone && member_waits(member)) {
        if (!is_ending)
            idle_check_doubts(member);
        add_waiting(&it);
    }
    if (report->waits.count > it.first)
        return;
    it.common.site = site_id(report, member, member->page->threads[0].now.caller);
    /* Not a tracer's stop, since reading this rank's stack makes one. */
    if (it.common.seconds >= LONG_WAIT && process_state(member->proc_fd).letter == 'T')
        it.common.doubt = DOUBT_STOPPED;
    add_row(&it,
            is_finished                      ? WAIT_FINISHED
            : is_long_gone                   ? WAIT_DIED
            : it.common.seconds >= LONG_WAIT ? WAIT_OUTSIDE
                                             : WAIT_WORKING,
            NULL);
}

/* Those that the others wait for in MPI_Init. With several hosts, their numbers are not known. */
static void add_absent_ranks(const struct host *host, struct report *report)
{
    int ranks = launcher_ranks();
    if (host->members[0].page->state != PAGE_STARTING || ranks != launcher_ranks_here())
        return;
    const struct member *member = host->members, *end = member + host->count;
    for (int rank = 0; rank < LESSER(ranks, HANDSHAKE_RANKS); rank++) {
        while (member < end && member->page->rank < rank)
            member++;
        if (member < end && member->page->rank == rank)
            continue;
        struct wait *row = REPORT_ADD(report, waits);
        row->rank = rank;
        row->kind = WAIT_OUTSIDE;
    }
}

/* NULL if that address has called several functions, as it may through a pointer. */
static const char *function_at(const struct page *page, uintptr_t address)
{
    const char *name = NULL;
    for (uint32_t i = 1, last = page->last_site; i <= last && i < PAGE_SITES; i++) {
        uint16_t call = page->sites[i].call;
        if (page->sites[i].address != address || call >= CALL_COUNT)
            continue;
        if (name)
            return NULL;
        name = call_types[call].name;
    }
    return name;
}

static void add_arrivals(struct report *report, const struct comm_view *view, size_t limit)
{
    struct arrival *run = NULL;
    for (size_t i = 0; i < view->progress.count && report->arrivals.count < limit; i++) {
        const struct member *member = view->comm_members[i].member;
        const struct slot *slot = comm_member_slot(&view->comm_members[i]);
        uintptr_t caller = slot->last_caller;
        struct arrival own = {.size = slot->size,
                              .rank = member->page->rank,
                              .place = (int64_t)slot->rank + slot->first_own_place,
                              .count = 1,
                              .number = started_on(slot),
                              .call = caller ? function_at(member->page, caller) : NULL};
        if (run && own.rank == run->rank + run->count && own.place == run->place + run->count &&
            own.number == run->number && own.call == run->call) {
            run->count++;
            continue;
        }
        own.comm = report_text(report, comm_id_text(view->progress.id).s);
        own.site = site_id(report, member, caller);
        *(run = REPORT_ADD(report, arrivals)) = own;
    }
}

static bool is_waited_on(const struct report *report, size_t first_wait, uint64_t id)
{
    struct phrase text = comm_id_text(id);
    for (size_t i = first_wait; i < report->waits.count; i++) {
        if (same(report->waits.rows[i].comm, text.s))
            return true;
    }
    return false;
}

/* Another host may wait on any communicator. Those that this one waits on get the room first. */
void waits_report(struct host *host, struct report *report)
{
    size_t first_wait = report->waits.count;
    size_t limit = report->arrivals.count + host->count * MOST_ARRIVALS_PER_RANK;
    bool is_ending = false;
    FOR_EACH_MEMBER (member, host)
        is_ending |= member->gone;
    FOR_EACH_MEMBER (member, host)
        add_member(report, member, is_ending);
    add_absent_ranks(host, report);
    struct comm_views views = comm_views_take(host);
    for (int is_first = 1; is_first >= 0; is_first--) {
        FOR_EACH (view, views) {
            if (view->progress.id != COMM_ID_SELF &&
                is_waited_on(report, first_wait, view->progress.id) == is_first)
                add_arrivals(report, view, limit);
        }
    }
    comm_views_free(&views);
}

static int by_id(const void *a, const void *b)
{
    int64_t first = ((const struct wait_site *)a)->id, second = ((const struct wait_site *)b)->id;
    return (first > second) - (first < second);
}

static void keep_first(struct report *report, void *rows, size_t count)
{
    (void)report, (void)rows, (void)count;
}

void waits_merge(struct report *report)
{
    report->wait_sites.count = merge_fold(report, report->wait_sites.rows, report->wait_sites.count,
                                          sizeof(struct wait_site), by_id, keep_first);
}

void waits_name_sites(struct report *report, struct symbols *symbols, int64_t deadline)
{
    for (int pass = 0; pass < 2 && report->wait_sites.count; pass++) {
        if (pass)
            symbols_wait(symbols, deadline);
        FOR_EACH (site, report->wait_sites) {
            struct code_names names = symbols_find(
                symbols, (struct code_address){site->object, site->build_id, site->offset, false});
            if (!pass || !names.count)
                continue;
            site->symbol = report_text(report, names.each->symbol);
            site->file = report_text(report, names.each->file);
            site->line = site->file ? names.each->line : UNKNOWN;
        }
    }
}
