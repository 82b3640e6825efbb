#include "daemon/idle.h"

#include <math.h>

#include "daemon/process.h"
#include "daemon/tallies.h"
#include "util/base.h"

#define LONG_WAIT_NS ((int64_t)(LONG_WAIT * 1e9))
/* After a longer gap, the job may have been suspended along with the daemon. */
#define LONGEST_CREDIT (2 * NS_PER_S)
/* Seconds for each poll, above which a rank computes between them: of all its CPU time, and of that
 * in its own code. The first is larger since sleeping and polling take some too. */
#define CPU_PER_POLL 100e-6
#define OWN_CPU_PER_POLL 2e-6
#define CPU_AT_REST 0.02 /* of the time, which a rank that sleeps between polls may use */

static bool is_in_job(const struct member *member)
{
    return !member->gone && member->page->state != PAGE_UNWATCHED &&
           (member_state(member) == RANK_RUNNING || member->page->waits.outer_call);
}

/* Whether the rank has made calls other than polls, since this was last asked. */
static bool has_made_other_calls(struct member *member)
{
    static struct total totals[PAGE_SITES];
    uint64_t before = member->idle.calls.others;
    member->idle.calls = (struct idle_calls){0};
    for (size_t i = 0, count = tallies_of_sites(member, totals); i < count; i++) {
        uint16_t call = member->page->sites[i].call;
        bool polls = call < CALL_COUNT && call_types[call].awaits == AWAITS_POLL;
        *(polls ? &member->idle.calls.polls : &member->idle.calls.others) += totals[i].calls;
        member->idle.calls.seconds += totals[i].seconds;
    }
    return member->idle.calls.others != before;
}

/* A thread notes only so many polls. What came after those shows in its counts, or else as another
 * number of requests the next time. */
static bool has_progressed(struct member *member, bool *polled, bool *many_polls)
{
    struct idle *idle = &member->idle;
    uint64_t in_calls = member->page->waits.outer_call;
    uint32_t requests = 0;
    bool progressed = false;
    for (uint32_t i = 0, threads = member_threads(member); i < threads; i++) {
        const struct thread_stats *stats = &member->page->threads[i];
        uint32_t call = stats->now.call;
        if (call && call < CALL_COUNT && call_types[call].awaits != AWAITS_POLL)
            in_calls = hash_mix(in_calls, call);
        progressed |= !stats->waits.asked;
        *polled |= stats->waits.polls > 0;
        *many_polls |= stats->waits.polls >= POLLS_NOTED;
        requests += stats->waits.polled;
    }
    progressed |= in_calls != idle->in_calls;
    idle->in_calls = in_calls;
    if (progressed || !*polled)
        return progressed;
    progressed = has_made_other_calls(member) || (*many_polls && requests != idle->polled);
    idle->polled = *many_polls ? requests : idle->polled;
    return progressed;
}

static void ask(struct member *member, bool progressed, bool anew)
{
    struct idle *idle = &member->idle;
    if (anew) {
        idle->earlier_mark = progressed ? 0 : idle->mark;
        idle->mark = (idle->mark | MARK_POLL) + MARK_STEP;
    }
    for (uint32_t i = 0, threads = member_threads(member); i < threads; i++) {
        struct thread_stats *stats = &member->page->threads[i];
        if (anew)
            stats->waits.polled = 0;
        stats->waits.polls = 0;
        stats->waits.asked = idle->mark;
        stats->now.attention = 1;
    }
}

/* Calls are timed by the wall clock, which runs on while a poll yields the core. So a rank's own
 * work is bounded both by its CPU time and by its time outside calls. */
static void weigh_polls(struct member *member)
{
    struct idle *idle = &member->idle;
    struct process_state state = process_state(member->proc_fd);
    double outside = seconds_of(clock_ns()) - idle->calls.seconds;
    if (!idle->first_poll) {
        idle->first_poll = idle->calls.polls;
        idle->cpu_seconds = state.cpu_seconds;
        idle->user_seconds = state.user_seconds;
        idle->outside_seconds = outside;
    }
    double used = state.cpu_seconds - idle->cpu_seconds;
    double own = LESSER(state.user_seconds - idle->user_seconds, outside - idle->outside_seconds);
    double polls = (double)(idle->calls.polls - idle->first_poll);
    idle->computes_between_polls =
        used > CPU_AT_REST * seconds_of(idle->ns) &&
        (used > CPU_PER_POLL * polls || (own > OWN_CPU_PER_POLL * polls && own > 0.8 * used));
}

static int64_t age_of_only_call(const struct member *member, int64_t most)
{
    if (member_threads(member) != 1 || !member->seen.stats || !member->idle.in_calls)
        return 0;
    int64_t age = clock_ns() - member->seen.since;
    return GREATER(LESSER(age, most), 0);
}

static void tick(struct member *member, int64_t elapsed)
{
    struct idle *idle = &member->idle;
    bool polled = false, many_polls = false, waited = member_waits(member);
    bool progressed = has_progressed(member, &polled, &many_polls);
    idle->ns = progressed ? age_of_only_call(member, elapsed) : idle->ns + elapsed;
    idle->since_poll_ns = polled ? 0 : idle->since_poll_ns + elapsed;
    idle->polls = !progressed && (polled || (idle->polls && idle->since_poll_ns < LONG_WAIT_NS));
    if (progressed)
        idle->first_poll = 0;
    else if (polled)
        weigh_polls(member);
    ask(member, progressed, !idle->mark || progressed || many_polls);
    if (!waited && member_waits(member))
        idle_check_doubts(member);
}

void idle_tick(struct host *host)
{
    static int64_t last;
    int64_t now = clock_ns(), elapsed = last ? LESSER(now - last, LONGEST_CREDIT) : 0;
    last = now;
    FOR_EACH_MEMBER (member, host) {
        if (is_in_job(member))
            tick(member, elapsed);
        else if (member->gone)
            member->idle.gone_ns += elapsed;
    }
}

void idle_check_doubts(struct member *member)
{
    struct process_state state = process_state(member->proc_fd);
    int64_t others = state.threads - member->page->waits.library_threads;
    if (member->gone || (state.threads <= 0 && member->idle.doubt))
        return;
    for (uint32_t i = 0, threads = member_threads(member); i < threads; i++)
        others -= member->page->threads[i].now.call != CALL_NONE;
    member->idle.doubt = NULL;
    if (state.letter == 'T' || state.letter == 't')
        member->idle.doubt = DOUBT_STOPPED;
    else if (member->page->waits.library_threads >= 0 && (others > 0 || state.threads <= 0))
        member->idle.doubt = "another thread of a rank may yet call MPI";
}

bool member_waits(const struct member *member)
{
    const struct idle *idle = &member->idle;
    return idle->ns >= LONG_WAIT_NS &&
           (idle->in_calls || (idle->polls && !idle->computes_between_polls));
}

struct idle_counts idle_counts_here(const struct host *host)
{
    struct idle_counts all = {0};
    FOR_EACH_MEMBER (member, host) {
        bool waits = member_waits(member);
        int64_t ns = member->idle.ns;
        if (is_in_job(member))
            idle_counts_add(&all, &(struct idle_counts){1, waits, ns, waits ? ns : 0});
        else if (waits && member_state(member) == RANK_DIED)
            all.longest_wait_ns = GREATER(all.longest_wait_ns, ns);
    }
    return all;
}

void idle_counts_add(struct idle_counts *sum, const struct idle_counts *more)
{
    if (more->ranks)
        sum->least_ns = sum->ranks ? LESSER(sum->least_ns, more->least_ns) : more->least_ns;
    sum->ranks += more->ranks;
    sum->waiting += more->waiting;
    sum->longest_wait_ns = GREATER(sum->longest_wait_ns, more->longest_wait_ns);
}

int64_t idle_stuck_ns(const struct idle_counts *counts)
{
    return counts->waiting && 2 * counts->waiting >= counts->ranks &&
                   counts->least_ns >= LONG_WAIT_NS
               ? counts->least_ns
               : 0;
}
