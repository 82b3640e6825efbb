#include "daemon/sample.h"

#include "model/sampling.h"

/* A longer gap means that the daemon was held up, and says nothing about the ranks. */
#define LONGEST_CREDIT (20 * SAMPLING_WATCHED)

static void remember(struct member *member, const struct thread_stats *stats, uint32_t call,
                     int64_t now)
{
    uint64_t count = stats ? stats->by_call[call].calls : 0;
    if (member->seen.stats == stats && member->seen.call == call && member->seen.count == count)
        return;
    member->seen.stats = stats;
    member->seen.call = call;
    member->seen.count = count;
    member->seen.since = now;
}

/* A rank is in MPI when any of its threads is; they share the time equally. */
static void sample_rank(struct member *member, int64_t now, int64_t elapsed)
{
    struct page *page = member->page;
    uint32_t calls[PAGE_THREADS], busy = 0;
    const struct thread_stats *first = NULL;
    for (uint32_t i = 0, threads = member_threads(member); i < threads; i++) {
        uint32_t call = *(volatile uint32_t *)&page->threads[i].now.call;
        if (call == CALL_NONE || call >= CALL_COUNT)
            continue;
        calls[busy++] = call;
        first = first ? first : &page->threads[i];
    }
    page->sampled_ns += (uint64_t)elapsed;
    for (uint32_t i = 0; i < busy; i++)
        page->call_ns[calls[i]] += (uint64_t)elapsed / busy;
    remember(member, first, busy ? calls[0] : CALL_NONE, now);
}

/* Each rank's page is cold, and waiting for them one after another would take most of the time. */
static void prefetch_pages(const struct host *host)
{
    FOR_EACH_MEMBER (member, host) {
        __builtin_prefetch(member->page, 1);
        __builtin_prefetch(&member->page->threads[0]);
    }
}

void sample_ranks(struct host *host, int64_t now, int64_t elapsed)
{
    prefetch_pages(host);
    FOR_EACH_MEMBER (member, host) {
        bool running = !member->gone && member->page->state == PAGE_RUNNING;
        sample_rank(member, now, running ? LESSER(elapsed, LONGEST_CREDIT) : 0);
    }
}

int64_t sample_interval(const struct host *host, bool watched)
{
    static uint64_t random;
    random = hash_mix(random, 1);
    int64_t mean = watched ? SAMPLING_WATCHED : sampling_unwatched(host->count);
    return mean / 2 + (int64_t)(random % (uint64_t)mean);
}
