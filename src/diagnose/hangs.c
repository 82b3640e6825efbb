/* Why a job does not move: collective-mismatch, deadlock, rank-behind or stuck. */
#include <inttypes.h>
#include <math.h>

#include "diagnose/check.h"
#include "diagnose/wait-words.h"
#include "model/comms.h"
#include "util/base.h"

#define BUSY_RANK_WAIT 30.0 /* seconds for which ranks may wait while others make MPI calls */

enum { MOST_TOLD = 3, MOST_IN_CYCLE = 6, MOST_CALLS = 8 };

struct hang {
    struct report *job;
    struct wait_graph graph;
    bool *told; /* by rank: the evidence has described it */
    struct rank_list culprits;
    struct buffer title, evidence;
};

static void blame(struct hang *hang, int64_t rank)
{
    if (rank_list_count(&hang->culprits) < MOST_TOLD) {
        wait_describe_rank(&hang->evidence, &hang->graph, rank);
        hang->told[rank] = true;
    }
    rank_list_add(&hang->culprits, rank);
}

static bool conclude(struct hang *hang, enum kind kind, const char *ranks, const char *fix)
{
    wait_describe_others(&hang->evidence, &hang->graph, hang->told);
    finding_add(hang->job, kind,
                (struct finding){.title = report_text(hang->job, buffer_text(&hang->title)),
                                 .ranks = ranks,
                                 .evidence = report_text(hang->job, buffer_text(&hang->evidence)),
                                 .fix = fix,
                                 .lost_share = NAN});
    return true;
}

/* The large-count form of a collective matches the plain one. */
static bool same_collective(const char *a, const char *b)
{
    size_t length = strlen(a), other = strlen(b);
    length -= length > 2 && same(a + length - 2, "_c") ? 2 : 0;
    other -= other > 2 && same(b + other - 2, "_c") ? 2 : 0;
    return length == other && !strncmp(a, b, length);
}

/* The call that most of these members made, or NULL if they all made the same. */
static const struct arrival *usual_call(const struct graph_member *members, size_t count)
{
    const struct arrival *calls[MOST_CALLS];
    size_t votes[MOST_CALLS] = {0}, kinds = 0, best = 0;
    for (size_t i = 0; i < count; i++) {
        size_t kind = 0;
        if (!members[i].arrival->call)
            continue;
        while (kind < kinds && !same_collective(calls[kind]->call, members[i].arrival->call))
            kind++;
        if (kind == MOST_CALLS)
            continue;
        if (kind == kinds)
            calls[kinds++] = members[i].arrival;
        best = ++votes[kind] > votes[best] ? kind : best;
    }
    return kinds > 1 ? calls[best] : NULL;
}

static bool conclude_mismatch(struct hang *hang, const struct graph_member *members, size_t count,
                              const struct arrival *usual)
{
    const struct graph_member *odd = NULL;
    for (const struct graph_member *member = members; member < members + count; member++) {
        if (member->arrival->call && !same_collective(member->arrival->call, usual->call)) {
            odd = odd ? odd : member;
            rank_list_add(&hang->culprits, member->rank);
        }
    }
    if (!odd)
        return false;
    const char *ranks = rank_list_take(hang->job, &hang->culprits);
    buffer_printf(&hang->title, "%s called another collective than the rest",
                  ranks_subject(ranks).s);
    buffer_printf(&hang->evidence, "Collective number %" PRId64 " on %s %s %s", usual->number,
                  comm_label(hang->job, usual->comm), now_or_then(hang->job, "is", "was"),
                  odd->arrival->call);
    wait_site_describe(&hang->evidence, hang->job, odd->arrival->site);
    buffer_printf(&hang->evidence, " on rank %" PRId64 ", and %s", odd->rank, usual->call);
    wait_site_describe(&hang->evidence, hang->job, usual->site);
    buffer_printf(&hang->evidence, " on rank %" PRId64 ".", usual->rank);
    return conclude(hang, KIND_COLLECTIVE_MISMATCH, ranks,
                    "Have all ranks of a communicator call the same collectives, in one order.");
}

static bool find_mismatch(struct hang *hang)
{
    const struct wait_graph *graph = &hang->graph;
    bool *seen = calloc(graph->members.count + 1, sizeof *seen), found = false;
    FOR_EACH (wait, hang->job->waits) {
        if (!seen || found || wait->kind != WAIT_COLLECTIVE || wait->number == INT64_MAX)
            continue;
        size_t before, count;
        const struct graph_member *members =
            wait_graph_before(graph, wait->comm, wait->number, &before) + before;
        wait_graph_before(graph, wait->comm, wait->number + 1, &count);
        count -= before;
        if (!count || seen[members - graph->members.rows])
            continue;
        seen[members - graph->members.rows] = true;
        const struct arrival *usual = usual_call(members, count);
        found = usual && conclude_mismatch(hang, members, count, usual);
    }
    free(seen);
    return found;
}

static bool conclude_behind(struct hang *hang, const struct wait *wait, const char *fix)
{
    bool is_one = rank_list_count(&hang->culprits) == 1;
    const char *ranks = rank_list_take(hang->job, &hang->culprits);
    buffer_printf(&hang->title, "%s %s ", ranks_subject(ranks).s,
                  now_or_then(hang->job, is_one ? "has not" : "have not", "never"));
    if (wait->kind == WAIT_SEND || wait->kind == WAIT_RECEIVE) {
        buffer_printf(&hang->title, "%s what rank %" PRId64 " %s",
                      wait->kind == WAIT_SEND ? "received" : "sent", wait->rank,
                      wait->kind == WAIT_SEND ? now_or_then(hang->job, "is sending", "was sending")
                                              : now_or_then(hang->job, "waits for", "waited for"));
        wait_describe_rank(&hang->evidence, &hang->graph, wait->rank);
        hang->told[wait->rank] = true;
    } else {
        buffer_printf(&hang->title, "reached ");
        wait_operation_describe(&hang->title, &hang->graph, wait);
    }
    return conclude(hang, KIND_RANK_BEHIND, ranks, fix);
}

/* Ranks that are past their last call, while others wait for them. */
static bool find_early_end(struct hang *hang)
{
    const struct wait *wait = NULL;
    FOR_EACH (waiter, hang->graph) {
        if (!waiter->rows || !waiter->awaited || waiter->awaited->kind != WAIT_COLLECTIVE ||
            waiter->rows->doubt ||
            (waiter->rows->kind != WAIT_FINALIZE && waiter->rows->kind != WAIT_FINISHED))
            continue;
        wait = wait ? wait : waiter->awaited;
        blame(hang, waiter - hang->graph.rows);
    }
    return wait && conclude_behind(hang, wait,
                                   "Look for an error on that rank's stderr, such as a Python "
                                   "exception. Every rank of the communicator must make that call "
                                   "before MPI_Finalize.");
}

static void describe_cycle(struct hang *hang, size_t start)
{
    size_t steps = 0;
    buffer_printf(&hang->evidence, "Rank %zu", start);
    for (size_t at = start; !steps || at != start; steps++) {
        at = (size_t)hang->graph.rows[at].next;
        if (steps < MOST_IN_CYCLE)
            buffer_printf(&hang->evidence, "%s %s for rank %zu", steps ? ", which" : "",
                          now_or_then(hang->job, "waits", "waited"), at);
    }
    if (steps > MOST_IN_CYCLE)
        buffer_printf(&hang->evidence, ", and so on through %zu ranks", steps);
    buffer_printf(&hang->evidence, ".");
}

/* Where to start telling of the cycle through this rank, or -1 if it is only transfers whose halves
 * match. A rank in a collective is seldom the cause, so it is not put first. */
static int64_t start_of_cycle(const struct wait_graph *graph, size_t member)
{
    int64_t start = -1;
    int best = 0;
    size_t at = member;
    do {
        const struct wait *wait = graph->rows[at].likeliest;
        int weight = wait_link(graph, wait)->matched ? 0
                     : wait->kind == WAIT_RECEIVE    ? 3
                                                     : 1 + (wait->kind == WAIT_SEND);
        if (weight > best || (weight == best && (int64_t)at < start)) {
            best = weight;
            start = (int64_t)at;
        }
        at = (size_t)graph->rows[at].next;
    } while (at != member);
    return start;
}

/* Blames the ranks of each cycle from which no rank leads to one that is free to go on. */
static bool blame_cycles(struct hang *hang, bool certain)
{
    const struct wait_graph *graph = &hang->graph;
    size_t *walk = calloc(graph->count, sizeof *walk), cycles = 0;
    for (size_t first = 0; walk && first < graph->count; first++) {
        int64_t at = (int64_t)first;
        for (; at >= 0 && !walk[at]; at = graph->rows[at].next)
            walk[at] = first + 1;
        if (at < 0 || walk[at] != first + 1 || graph->rows[at].may_go_on ||
            (certain && graph->rows[at].in_doubt))
            continue;
        int64_t start = start_of_cycle(graph, (size_t)at);
        if (start >= 0 && !cycles++)
            describe_cycle(hang, (size_t)start);
        for (at = start; at >= 0; at = graph->rows[at].next == start ? -1 : graph->rows[at].next)
            blame(hang, at);
    }
    if (cycles > 1)
        buffer_printf(&hang->evidence, "\nThere %s %zu such cycles.",
                      now_or_then(hang->job, "are", "were"), cycles);
    free(walk);
    return cycles;
}

static const char *cycle_fix(const struct hang *hang)
{
    const struct wait *wait =
        hang->graph.rows[*(const int64_t *)hang->culprits.numbers.data].likeliest;
    if (wait->kind == WAIT_SEND)
        return "Post the receives first, or use MPI_Sendrecv: a send may wait for its receive.";
    if (wait->kind == WAIT_COLLECTIVE)
        return "Have all ranks call their collectives in one order, across communicators too.";
    return "Check the peer, tag and communicator of that receive, and that its message is sent "
           "before the sender waits.";
}

static bool find_deadlock(struct hang *hang)
{
    if (!blame_cycles(hang, true) || hang->culprits.numbers.failed)
        return false;
    const char *fix = cycle_fix(hang);
    bool is_one = rank_list_count(&hang->culprits) == 1;
    const char *ranks = rank_list_take(hang->job, &hang->culprits);
    buffer_printf(&hang->title, "Deadlock: %s %s for %s", ranks_phrase(ranks).s,
                  now_or_then(hang->job, is_one ? "waits" : "wait", "waited"),
                  is_one ? "itself" : "each other");
    return conclude(hang, KIND_DEADLOCK, ranks, fix);
}

static bool find_behind(struct hang *hang)
{
    const struct wait *wait = NULL;
    FOR_EACH (waiter, hang->graph) {
        if (!waiter->rows || !waiter->awaited || waiter_waits(waiter))
            continue;
        wait = wait ? wait : waiter->awaited;
        blame(hang, waiter - hang->graph.rows);
    }
    return wait && conclude_behind(hang, wait,
                                   now_or_then(hang->job,
                                               "If this is not just long work, see where it is: "
                                               "mpit-top --stacks",
                                               "If that was not just long work, find what kept it "
                                               "from going on."));
}

static bool find_stopped(struct hang *hang)
{
    FOR_EACH (waiter, hang->graph) {
        if (waiter->rows && same(waiter->rows->doubt, DOUBT_STOPPED))
            blame(hang, waiter - hang->graph.rows);
    }
    size_t count = rank_list_count(&hang->culprits);
    if (!count)
        return false;
    const char *ranks = rank_list_take(hang->job, &hang->culprits);
    buffer_printf(&hang->title, "%s %s stopped by a signal or a debugger", ranks_subject(ranks).s,
                  now_or_then(hang->job, count == 1 ? "is" : "are", count == 1 ? "was" : "were"));
    return conclude(hang, KIND_STUCK, ranks,
                    now_or_then(hang->job, "Detach the debugger, or send SIGCONT.",
                                "Find what sent SIGSTOP, or attached a debugger."));
}

static const char *reason_for_doubt(const struct wait_graph *graph)
{
    FOR_EACH (wait, graph->job->waits) {
        if (wait_link(graph, wait)->under_way)
            return "a large transfer may still be under way";
        if (wait->doubt || wait->polling)
            return text_or(wait->doubt, "a rank that polls may stop doing so");
    }
    return "not all that the ranks wait for is known";
}

static void conclude_stuck(struct hang *hang, double seconds)
{
    const struct wait_graph *graph = &hang->graph;
    const char *fix = now_or_then(hang->job,
                                  "If this is not just a long call, compare its arguments between "
                                  "ranks, and see the stacks: mpit-top --stacks",
                                  "If that was not just a long call, compare its arguments between "
                                  "ranks, and check the network and the file system.");
    bool has_cycle = blame_cycles(hang, false) && !hang->culprits.numbers.failed;
    if (has_cycle) {
        fix = cycle_fix(hang);
    } else {
        FOR_EACH (waiter, *graph) {
            if (!waiter_waits(waiter))
                continue;
            rank_list_add(&hang->culprits, waiter - graph->rows);
            const char *call = text_or(waiter->rows->call, "");
            if (starts_with(call, "MPI_Win_") || starts_with(call, "MPI_File_"))
                fix =
                    "mpit does not follow waits on windows and files. Check that every rank makes "
                    "each collective call on them and releases its locks, and check the file "
                    "system.";
        }
    }
    const char *ranks = rank_list_take(hang->job, &hang->culprits);
    buffer_printf(&hang->title, "Nothing %s on %s for %s",
                  now_or_then(hang->job, "has completed", "completed"), ranks_phrase(ranks).s,
                  text_duration(seconds).s);
    wait_describe_others(&hang->evidence, graph, hang->told);
    memset(hang->told, true, graph->count);
    if (graph->unknown)
        buffer_printf(&hang->evidence, "\n%zu of the ranks %s not seen.", graph->unknown,
                      now_or_then(hang->job, graph->unknown == 1 ? "is" : "are",
                                  graph->unknown == 1 ? "was" : "were"));
    else if (graph->job->waits.rows->kind == WAIT_INIT)
        buffer_printf(&hang->evidence, "\nRanks on other hosts are not seen during MPI_Init.");
    else if (has_cycle)
        buffer_printf(&hang->evidence, "\nThat the ranks cannot go on is not certain: %s.",
                      reason_for_doubt(graph));
    conclude(hang, KIND_STUCK, ranks, fix);
}

/* That some ranks wait while more of them work is how many programs run. */
static void find_cause(struct hang *hang)
{
    size_t others = 0, working = 0;
    double shortest = INFINITY;
    FOR_EACH (waiter, hang->graph) {
        enum wait_kind kind = waiter->rows ? waiter->rows->kind : WAIT_NO_KIND;
        others += kind == WAIT_OUTSIDE || kind == WAIT_WORKING;
        working += kind == WAIT_WORKING;
        if (waiter_waits(waiter))
            shortest = fmin(shortest, waiter->rows->seconds);
    }
    if (find_mismatch(hang) || find_early_end(hang) || find_deadlock(hang) ||
        !hang->graph.waiting || hang->graph.waiting < others ||
        (working && shortest < BUSY_RANK_WAIT))
        return;
    if (!find_stopped(hang) && !find_behind(hang))
        conclude_stuck(hang, shortest);
}

static const char *why_unchecked(const struct report *job)
{
    const struct job *row = job->jobs.rows;
    if (report_lacks(job, PART_WAITS))
        return "the log is from an older mpit";
    if (row->state == JOB_LOST)
        return "the log stops before the job's end";
    FOR_EACH (rank, job->ranks) {
        if (rank->state == RANK_STALE)
            return "some hosts did not answer";
    }
    return row->ranks_seen < row->ranks ? "not all ranks were watched" : NULL;
}

void check_hangs(struct report *job)
{
    struct hang hang = {.job = job};
    size_t before = job->findings.count;
    if (wait_graph_make(&hang.graph, job) && (hang.told = calloc(hang.graph.count, sizeof(bool))))
        find_cause(&hang);
    const char *why = job->findings.count == before ? why_unchecked(job) : NULL;
    for (enum kind kind = KIND_COLLECTIVE_MISMATCH; why && kind <= KIND_STUCK; kind++)
        unchecked_add(job, kind, "%s", why);
    free(hang.told);
    buffer_free(&hang.title);
    buffer_free(&hang.evidence);
    buffer_free(&hang.culprits.numbers);
    wait_graph_free(&hang.graph);
}
