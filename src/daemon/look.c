#include "daemon/look.h"

#include "daemon/tallies.h"

/* Parts of a second. An untimed batch should take one of these at most. */
enum { OVERDUE = 4, PARTS = 1000 };

/* Gives a start to an untimed call whose batch is long overdue. Such a call is nearly always what
 * holds the batch up. If the last look came after the batch was due, though, and found the thread
 * elsewhere, then the call began between the two looks. */
static void time_if_overdue(const struct page_clock *clock, struct thread_stats *stats,
                            const struct shape *shape, int64_t now)
{
    volatile struct thread_state *state = &stats->now;
    const volatile struct shape *live = shape;
    uint64_t name = state->shape_name, calls = live->tally.calls;
    int64_t began = live->batch.began, margin = clock->per_second / PARTS * OVERDUE, none = 0;
    if (state->started || live->is_timed || began <= 0 || began > now - margin)
        return;
    bool was_elsewhere = clock->looked > began + margin && clock->looked < now;
    int64_t since = was_elsewhere ? clock->looked + (now - clock->looked) / 2 : began;
    int64_t start = -since;
    if (!__atomic_compare_exchange_n(&state->started, &none, start, false, __ATOMIC_SEQ_CST,
                                     __ATOMIC_SEQ_CST))
        return;
    if (state->call && state->shape_name == name && live->tally.calls == calls)
        state->doubt = now - since;
    else /* it has just returned */
        __atomic_compare_exchange_n(&state->started, &start, 0, false, __ATOMIC_SEQ_CST,
                                    __ATOMIC_SEQ_CST);
}

/* Of threads that are in calls, the one that has been the longest is the rank's. */
static void look_at_threads(struct member *member, int64_t now_ns)
{
    struct page *page = member->page;
    int64_t now = member_ticks(member);
    double longest = -1;
    member->seen.stats = NULL;
    member->seen.call = CALL_NONE;
    for (uint32_t i = 0, threads = member_threads(member); i < threads; i++) {
        struct thread_stats *stats = &page->threads[i];
        uint32_t call = *(volatile uint32_t *)&stats->now.call;
        if (call == CALL_NONE || call >= CALL_COUNT)
            continue;
        const struct shape *shape = thread_shape(stats);
        if (shape && !page->clock.ended)
            time_if_overdue(&page->clock, stats, shape, now);
        double seconds = thread_call_seconds(member, stats, now);
        if (seconds <= longest)
            continue;
        longest = seconds;
        member->seen.stats = stats;
        member->seen.call = call;
        member->seen.since = now_ns - (int64_t)(seconds * 1e9);
    }
}

/* If the daemon was held up, a rank that has gone is taken to have run until the look before. */
static void note_life(const struct member *member)
{
    struct page_clock *clock = &member->page->clock;
    if (clock->ended || clock->began <= 0)
        return;
    int64_t now = page_ticks(clock);
    bool is_late = (double)now - (double)clock->looked >
                   2 * seconds_of(LOOK_INTERVAL) * (double)clock->per_second;
    if (member->gone)
        clock->ended = is_late ? clock->looked : now;
    else
        clock->looked = now;
}

void look_at_ranks(struct host *host)
{
    int64_t now = clock_ns();
    /* Each rank's page is cold, and waiting for them in turn would take most of the time. */
    FOR_EACH_MEMBER (member, host) {
        __builtin_prefetch(member->page, 1);
        __builtin_prefetch(&member->page->threads[0]);
    }
    FOR_EACH_MEMBER (member, host) {
        if (member->gone)
            note_life(member);
        look_at_threads(member, now);
        note_life(member);
    }
}
