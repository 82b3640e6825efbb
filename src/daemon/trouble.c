#include "daemon/trouble.h"

#include <math.h>
#include <signal.h>

#include "daemon/stack-names.h"
#include "daemon/waits.h"
#include "diagnose/deaths.h"
#include "model/stuck.h"
#include "util/ranges.h"

#define READING_TIMEOUT (5 * NS_PER_S)
#define NAMING_TIMEOUT (3 * NS_PER_S)
#define HURRIED_TIMEOUT (2 * NS_PER_S / 5) /* each of those, after SIGTERM */
#define WAITS_NAMING_TIMEOUT (NS_PER_S / 4)
#define FIRST_READ ns_of(LONG_WAIT / 2)
#define PATIENCE NS_PER_S /* for the names of stacks that have just been read */
#define LONGEST_NAMING (60 * NS_PER_S)
#define DEATHS_INTERVAL (NS_PER_S / 2)
#define KILL_AFTER (10 * NS_PER_S)

enum { MOST_INSTRUCTIONS = 4096 };

static int64_t ns_of(double seconds)
{
    return (int64_t)(seconds * 1e9);
}

void trouble_open(struct trouble *trouble, struct tree *tree, struct symbols *symbols,
                  struct report *notes)
{
    struct stuck_limits limits = stuck_limits(notes);
    *trouble = (struct trouble){.tree = tree,
                                .symbols = symbols,
                                .instructions.since = symbols->since,
                                .read_after = limits.save > 0 ? FIRST_READ : 0,
                                .save_after = ns_of(limits.save),
                                .end_after = ns_of(limits.end),
                                .sigterm = NAN};
    trouble->next_read = trouble->read_after;
}

void trouble_hurry(struct trouble *trouble)
{
    trouble->save_after = trouble->read_after = trouble->next_read =
        trouble->save_after ? ns_of(LONG_WAIT) : 0;
}

static bool name_all(struct trouble *trouble, struct report *report)
{
    bool has_deaths = name_deaths(report, trouble->symbols);
    return name_frames(report, trouble->symbols, &trouble->instructions) && has_deaths;
}

static bool await_names(struct trouble *trouble, int64_t deadline)
{
    for (;;) {
        int64_t soon = LESSER(deadline, clock_ns() + 100 * NS_PER_MS);
        symbols_wait(&trouble->instructions, 0);
        bool has_some = symbols_wait(trouble->symbols, soon);
        if (symbols_wait(&trouble->instructions, soon) && has_some)
            return true;
        if (clock_ns() >= deadline)
            return false;
        host_tick(trouble->tree->host);
    }
}

static void ask_for_names(struct trouble *trouble, const struct report *rows, int64_t deadline)
{
    struct report copy = {0};
    report_merge(&copy, rows, PART_STACKS | PART_DEATHS);
    if (!name_all(trouble, &copy) && !await_names(trouble, deadline)) {
        trouble->awaits_names = true;
        trouble->names_asked = clock_ns();
    }
    report_free(&copy);
}

void trouble_await_names(struct trouble *trouble, int64_t timeout)
{
    if (trouble->awaits_names)
        await_names(trouble, trouble->first_asked + timeout);
}

/* So that a silent host's ranks are not taken for absent. */
static void add_unheard(struct report *report, int64_t size)
{
    struct buffer set = {0}, heard = {0}, unheard = {0};
    FOR_EACH (frame, report->frames) {
        if (frame->depth <= 0)
            ranges_add(&set, frame->ranks);
    }
    ranges_text(&heard, &set);
    ranges_subtract(&unheard, report_printf(report, "0-%d", (int)size - 1), heard.data);
    if (unheard.size) {
        struct frame *frame = REPORT_ADD(report, frames);
        frame->ranks = report_text(report, unheard.data);
        frame->note = "its host did not answer";
    }
    buffer_free(&heard);
    buffer_free(&unheard);
}

static void read_stacks(struct trouble *trouble, struct report *rows, int64_t timeout)
{
    struct tree *tree = trouble->tree;
    int64_t deadline = clock_ns() + timeout;
    struct answer answer =
        cluster_ask(tree, (struct question){.kind = ASK_TAKE_STACKS}, NULL, NULL);
    bool was_over = host_is_over(tree->host);
    for (int64_t pause = NS_PER_MS; answer.head.rank_counts.taking_stacks &&
                                    clock_ns() < deadline && host_is_over(tree->host) == was_over;
         pause = LESSER(pause * 3 / 2, 50 * NS_PER_MS)) {
        sleep_ns(pause);
        host_tick(tree->host);
        answer = cluster_ask(tree, (struct question){.kind = ASK_RANK_COUNTS}, NULL, NULL);
    }
    if (cluster_ask(tree, (struct question){.kind = ASK_STACKS}, NULL, rows).head.has_gaps)
        add_unheard(rows, cluster_ranks(tree));
    FOR_EACH (frame, rows->frames)
        trouble->instructions_asked += frame->exact;
    if (trouble->instructions_asked > MOST_INSTRUCTIONS) {
        symbols_free(&trouble->instructions);
        trouble->instructions_asked = 0;
    }
}

void trouble_read_stacks(struct trouble *trouble, struct report *report)
{
    struct report rows = {0};
    bool awaited = trouble->awaits_names;
    read_stacks(trouble, &rows, READING_TIMEOUT);
    ask_for_names(trouble, &rows, clock_ns() + NAMING_TIMEOUT);
    trouble->awaits_names = awaited;
    report_merge(report, &rows, PART_STACKS);
    name_all(trouble, report);
    report_free(&rows);
}

/* Stacks from before a death say more than any from after it. */
static void keep_stacks(struct trouble *trouble, int64_t timeout, int64_t naming)
{
    struct report rows = {0};
    bool has_some = trouble->stacks.frames.count;
    if (!has_some || !tree_rank_counts(trouble->tree).failed)
        read_stacks(trouble, &rows, timeout);
    if (has_some && tree_rank_counts(trouble->tree).failed) {
        report_free(&rows);
        return;
    }
    report_free(&trouble->stacks);
    trouble->stacks = rows;
    ask_for_names(trouble, &rows, clock_ns() + naming);
}

/* Once a rank has died, others are soon killed and their hosts fall silent, so the waits that were
 * known before stay unless all of them can still be had. */
static void keep_waits(struct trouble *trouble)
{
    struct report rows = {0};
    struct tree *tree = trouble->tree;
    if (tree_rank_counts(tree).idle.longest_wait_ns)
        cluster_report(tree, &rows, PART_WAITS, false);
    bool is_ending = tree_rank_counts(tree).failed || tree_rank_counts(tree).sigterms;
    if (trouble->stuck && trouble->waits.waits.count &&
        (cluster_silent_hosts(tree) || (is_ending && !rows.waits.count))) {
        report_free(&rows);
        return;
    }
    report_free(&trouble->waits);
    trouble->waits = rows;
}

static void sum_up(const struct trouble *trouble, struct job *job)
{
    struct report both = {.deaths = {.any = trouble->deaths.deaths.any}};
    both.jobs.rows = job;
    both.jobs.count = 1;
    job->sigterm = trouble->sigterm;
    job->stuck_seconds = trouble->stuck >= ns_of(LONG_WAIT) ? seconds_of(trouble->stuck) : NAN;
    job->ending = trouble->ending_since ? ENDING_STUCK : ENDING_NONE;
    deaths_sum_up(&both);
}

static bool update_deaths(struct trouble *trouble, const struct rank_counts *counts)
{
    bool is_first = !trouble->failed;
    if (!counts->failed || (counts->failed == trouble->failed && counts->alive == trouble->alive) ||
        (!is_first && counts->running && clock_ns() - trouble->deaths_asked < DEATHS_INTERVAL))
        return false;
    trouble->failed = counts->failed;
    trouble->alive = counts->alive;
    trouble->deaths_asked = clock_ns();
    trouble->first_asked = is_first ? trouble->deaths_asked : trouble->first_asked;
    report_free(&trouble->deaths);
    cluster_report(trouble->tree, &trouble->deaths, PART_DEATHS, false);
    if (is_first)
        keep_waits(trouble);
    ask_for_names(trouble, &trouble->deaths, 0);
    return is_first || !counts->alive;
}

/* The ranks that a launcher passes SIGTERM on to are gone by now, but their pages are not. */
static bool was_ended_from_outside(const struct trouble *trouble)
{
    struct job job = {0};
    sum_up(trouble, &job);
    return job.ending == ENDING_TERMINATED || (job.ending == ENDING_KILLED && job.first_rank < 0);
}

/* A job that stalls often and goes on has its stacks read less and less early. */
static bool forget_stall(struct trouble *trouble)
{
    bool was_logged = trouble->is_saved;
    if (trouble->stacks.frames.count)
        trouble->read_after = LESSER(2 * trouble->read_after, trouble->save_after);
    report_free(&trouble->stacks);
    trouble->next_read = trouble->read_after;
    trouble->is_saved = false;
    return was_logged;
}

static bool end_if_due(struct trouble *trouble)
{
    int signal = 0;
    if (!trouble->ending_since && trouble->end_after && trouble->stuck >= trouble->end_after &&
        !trouble->failed && isnan(trouble->sigterm) && !cluster_silent_hosts(trouble->tree)) {
        keep_stacks(trouble, READING_TIMEOUT, NAMING_TIMEOUT);
        struct rank_counts counts = tree_rank_counts(trouble->tree);
        if (counts.failed || idle_stuck_ns(&counts.idle) < trouble->end_after)
            return false;
        trouble->ending_since = clock_ns();
        return true; /* the log comes first */
    }
    if (trouble->ending_since && !trouble->sent)
        signal = SIGTERM;
    else if (trouble->sent == SIGTERM && clock_ns() - trouble->ending_since > KILL_AFTER)
        signal = SIGKILL;
    if (signal) {
        trouble->sent = signal;
        cluster_ask(trouble->tree, (struct question){.kind = ASK_SIGNAL, .parts = (unsigned)signal},
                    NULL, NULL);
    }
    return false;
}

/* A rank's idle time is counted from a look at it, so one that computes lags those that wait for
 * it. Its stack is wanted as soon as they are known to wait. */
static int64_t stall_of(const struct idle_counts *idle)
{
    struct idle_counts soon = *idle;
    soon.least_ns += FIRST_READ;
    return idle_stuck_ns(&soon) ? idle->least_ns : 0;
}

static bool update_stall(struct trouble *trouble, const struct rank_counts *counts)
{
    if (counts->failed || trouble->ending_since || counts->sigterms ||
        cluster_silent_hosts(trouble->tree))
        return false;
    bool moved_on = stall_of(&counts->idle) < trouble->stuck / 2;
    trouble->stuck = stall_of(&counts->idle);
    if (moved_on)
        return forget_stall(trouble);
    if (!trouble->next_read || trouble->stuck < trouble->next_read)
        return false;
    bool saves = trouble->stuck >= trouble->save_after;
    trouble->next_read = saves ? 2 * trouble->stuck : trouble->save_after;
    keep_stacks(trouble, READING_TIMEOUT, saves ? NAMING_TIMEOUT : 0);
    if (!saves)
        keep_waits(trouble);
    return saves;
}

bool trouble_update(struct trouble *trouble)
{
    struct rank_counts counts = tree_rank_counts(trouble->tree);
    if (counts.sigterms && isnan(trouble->sigterm)) {
        trouble->sigterm = host_got_sigterm() ? host_sigterm_time() : clock_wall();
        return true;
    }
    if (update_deaths(trouble, &counts) || update_stall(trouble, &counts) || end_if_due(trouble))
        return true;
    if (!trouble->has_last_stacks && trouble->save_after &&
        ((counts.sigterms && counts.running) || was_ended_from_outside(trouble))) {
        trouble->has_last_stacks = true;
        keep_stacks(trouble, HURRIED_TIMEOUT, counts.running ? HURRIED_TIMEOUT : 0);
        return true;
    }
    if (!trouble->awaits_names ||
        (!await_names(trouble, 0) && clock_ns() - trouble->names_asked < LONGEST_NAMING))
        return false;
    trouble->awaits_names = false;
    return trouble->is_saved || trouble->failed;
}

/* A worker that starts after the ranks' end may have nothing to put in place of the log's rows. */
unsigned trouble_parts_to_log(struct trouble *trouble)
{
    trouble->is_saved = trouble->stuck > 0;
    if (!trouble->failed || !trouble->tree->host->is_replacement)
        return TROUBLE_PARTS;
    return PART_DEATHS | (trouble->waits.waits.count ? PART_WAITS : 0U) |
           (trouble->stacks.frames.count ? PART_STACKS : 0U);
}

void trouble_report(struct trouble *trouble, struct report *report, unsigned parts)
{
    struct job *job = report->jobs.rows;
    if (!job)
        return;
    sum_up(trouble, job);
    job->signal = report_text(report, job->signal);
    if (parts & PART_WAITS && !trouble->failed)
        keep_waits(trouble);
    report_merge(report, &trouble->waits, parts & PART_WAITS);
    waits_name_sites(report, trouble->symbols, clock_ns() + WAITS_NAMING_TIMEOUT);
    if (parts & PART_STACKS && trouble->awaits_names && !trouble->failed && isnan(trouble->sigterm))
        await_names(trouble, trouble->names_asked + PATIENCE);
    report_merge(report, &trouble->deaths, parts & PART_DEATHS);
    report_merge(report, &trouble->stacks, parts & PART_STACKS);
    name_all(trouble, report);
}

void trouble_free(struct trouble *trouble)
{
    report_free(&trouble->waits);
    report_free(&trouble->stacks);
    report_free(&trouble->deaths);
    symbols_free(&trouble->instructions);
}
