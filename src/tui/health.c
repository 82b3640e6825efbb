#include "tui/health.h"

#include <inttypes.h>
#include <math.h>

#include "client/describe.h"
#include "model/comms.h"
#include "util/base.h"

#define UNEVEN 0.15 /* of imbalance */
#define MOSTLY 0.8  /* of the time in MPI */

enum { MOST_WITH_PEERS = 16, MOST_RANK_GROUPS = 256, MOST_IN_RING = 6, MOST_IN_VERDICT = 4 };

static bool is_held_up(const struct rank *rank)
{
    return rank->call && rank->call_seconds >= LONG_WAIT && rank->state == RANK_RUNNING;
}

static bool same_peer(const struct rank *a, const struct rank *b)
{
    return a->peer == b->peer && a->tag == b->tag;
}

static bool belongs(const struct rank *rank, const struct rank *like, bool by_peer)
{
    return same(rank->call, like->call) && same(rank->comm, like->comm) &&
           rank->state == like->state && is_held_up(rank) == is_held_up(like) &&
           (!by_peer || same_peer(rank, like));
}

/* False if there would be more than `most`. */
static bool gather(struct rank_groups *rank_groups, const struct report *job, bool by_peer,
                   size_t most)
{
    rank_groups->rows = calloc(most, sizeof *rank_groups->rows);
    FOR_EACH (rank, job->ranks) {
        size_t place = 0;
        while (place < rank_groups->count && !belongs(rank, rank_groups->rows[place].like, by_peer))
            place++;
        if (!rank_groups->rows || (place == most && by_peer))
            return false;
        if (place == most) /* so many are not read one by one; the Ranks view has them all */
            continue;
        struct rank_group *rank_group = &rank_groups->rows[place];
        if (place == rank_groups->count)
            rank_groups->rows[rank_groups->count++] =
                (struct rank_group){rank, false, NAN, NAN, {0}};
        rank_group->mixed_peers |= !same_peer(rank, rank_group->like);
        rank_group->shortest = fmin(rank_group->shortest, rank->call_seconds);
        rank_group->longest = fmax(rank_group->longest, rank->call_seconds);
        buffer_add(&rank_group->ranks, &rank->rank, sizeof rank->rank);
    }
    return true;
}

/* Held-up ranks come first, and among them the largest group; the order is then steady. */
static int by_concern(const void *a, const void *b)
{
    const struct rank_group *first = a, *second = b;
    int held = is_held_up(second->like) - is_held_up(first->like);
    if (held)
        return held;
    if (first->ranks.size != second->ranks.size)
        return first->ranks.size > second->ranks.size ? -1 : 1;
    return (first->like > second->like) - (first->like < second->like);
}

struct rank_groups rank_groups_find(const struct report *job)
{
    struct rank_groups rank_groups = {0};
    if (!gather(&rank_groups, job, true, MOST_WITH_PEERS)) {
        rank_groups_free(&rank_groups);
        gather(&rank_groups, job, false, MOST_RANK_GROUPS);
    }
    if (rank_groups.count)
        qsort(rank_groups.rows, rank_groups.count, sizeof *rank_groups.rows, by_concern);
    return rank_groups;
}

void rank_groups_free(struct rank_groups *rank_groups)
{
    FOR_EACH (rank_group, *rank_groups)
        buffer_free(&rank_group->ranks);
    free(rank_groups->rows);
    *rank_groups = (struct rank_groups){0};
}

size_t rank_group_size(const struct rank_group *rank_group)
{
    return rank_group->ranks.size / sizeof(int64_t);
}

void rank_group_name(struct buffer *out, const struct rank_group *rank_group)
{
    struct buffer list = {0};
    if (rank_group->like->rank >= 0)
        text_ranges(&list, (const int64_t *)rank_group->ranks.data, rank_group_size(rank_group));
    if (list.size > 24 || !list.size)
        buffer_printf(out, "%zu rank%s", rank_group_size(rank_group),
                      rank_group_size(rank_group) == 1 ? "" : "s");
    else
        buffer_printf(out, "%s %s", rank_or_ranks(list.data), list.data);
    buffer_free(&list);
}

const char *rank_or_ranks(const char *list)
{
    return strpbrk(list, ",-") ? "ranks" : "rank";
}

static bool sends(const char *call)
{
    return strcasestr(call, "send") && !strcasestr(call, "sendrecv");
}

void describe_activity(struct buffer *out, const struct report *job, const struct rank *rank,
                       bool with_peer)
{
    if (rank->state != RANK_RUNNING)
        buffer_printf(out, "%s%s", text_or(rank_state_word(rank->state), "-"),
                      rank->call ? " in " : "");
    else if (!rank->call)
        buffer_printf(out, "outside MPI");
    buffer_printf(out, "%s", text_or(rank->call, ""));
    if (with_peer && rank->call && rank->peer != UNKNOWN)
        buffer_printf(out, " %s %s, tag %s", sends(rank->call) ? "to" : "from",
                      rank->peer < 0 ? "any" : text_number(rank->peer).s,
                      rank->tag < 0 ? "any" : text_number(rank->tag).s);
    if (rank->comm)
        buffer_printf(out, " on %s", comm_label(job, rank->comm));
}

/* The place of the one rank that this one waits for, or else the count of ranks. */
static size_t awaited(const struct report *job, size_t place)
{
    const struct rank *rank = &job->ranks.rows[place];
    bool known = is_held_up(rank) && same(rank->comm, "world") && rank->peer >= 0 &&
                 (size_t)rank->peer < job->ranks.count &&
                 job->ranks.rows[rank->peer].rank == rank->peer;
    return known ? (size_t)rank->peer : job->ranks.count;
}

/* A send that faces its receive is a long transfer, not a ring. */
static bool is_transfer(const struct report *job, size_t place)
{
    size_t other = awaited(job, place);
    const struct rank *a = &job->ranks.rows[place], *b = &job->ranks.rows[other];
    return awaited(job, other) == place && sends(a->call) != sends(b->call) &&
           (a->tag == b->tag || a->tag < 0 || b->tag < 0);
}

bool describe_ring(struct buffer *out, const struct report *job)
{
    size_t count = job->ranks.count, ring = count, *walk = calloc(count + 1, sizeof *walk);
    for (size_t first = 0; walk && first < count && ring == count; first++) {
        size_t at = first;
        for (; at < count && !walk[at]; at = awaited(job, at))
            walk[at] = first + 1;
        if (at < count && walk[at] == first + 1 && !is_transfer(job, at))
            ring = at;
    }
    free(walk);
    if (ring == count)
        return false;
    buffer_printf(out, "rank %zu", ring);
    size_t steps = 0;
    for (size_t at = ring; !steps || at != ring; steps++) {
        at = awaited(job, at);
        if (steps < MOST_IN_RING)
            buffer_printf(out, "%s waits for rank %zu", steps ? ", which" : "", at);
    }
    if (steps > MOST_IN_RING)
        buffer_printf(out, ", and so on round %zu ranks", steps);
    return true;
}

struct balance balance_of(const struct model *model)
{
    struct balance balance = {.least = INFINITY, .most = -INFINITY};
    for (size_t i = 0; i < model->now.ranks.count; i++) {
        double share = model->loads[i].share;
        if (!(share >= 0))
            continue;
        balance.ranks++;
        balance.mean += (share - balance.mean) / (double)balance.ranks;
        if (share < balance.least) {
            balance.least = share;
            balance.least_rank = model->now.ranks.rows[i].rank;
        }
        if (share > balance.most) {
            balance.most = share;
            balance.most_rank = model->now.ranks.rows[i].rank;
        }
    }
    balance.imbalance = balance.ranks ? fmax(balance.mean - balance.least, 0) : NAN;
    return balance;
}

static void describe_rank_groups(struct buffer *out, const struct report *job,
                                 enum rank_state state)
{
    struct rank_groups rank_groups = rank_groups_find(job);
    size_t told = 0;
    FOR_EACH (rank_group, rank_groups) {
        bool running = rank_group->like->state == RANK_RUNNING;
        if ((state && rank_group->like->state != state) || told++ >= MOST_IN_VERDICT)
            continue;
        buffer_printf(out, "%s", told > 1 ? "; " : "");
        rank_group_name(out, rank_group);
        buffer_printf(out, "%s", running && rank_group->like->call ? " in " : " ");
        describe_activity(out, job, rank_group->like, !rank_group->mixed_peers);
        if (is_held_up(rank_group->like))
            buffer_printf(out, " for %s", text_duration(rank_group->shortest).s);
    }
    if (told > MOST_IN_VERDICT)
        buffer_printf(out, "; and %zu more groups", told - MOST_IN_VERDICT);
    rank_groups_free(&rank_groups);
}

static void describe_time(struct buffer *out, const struct model *model, struct balance balance)
{
    const struct trace *trace = &model->trace;
    double end = model_job(model)->updated, best = 0;
    const struct moment *from = trace_at(trace, model_is_live(model) ? end - LATELY : 0);
    const char *dearest = NULL;
    for (size_t i = 0; i < trace->name_count; i++) {
        double share = trace_pace(trace, from, trace_at(trace, end), trace->names[i]).share;
        dearest = share > best ? trace->names[i] : dearest;
        best = fmax(best, share);
    }
    if (balance.ranks)
        buffer_printf(out, "%s of the time in MPI", text_percent(balance.mean).s);
    else
        buffer_printf(out, "no time has been sampled");
    if (balance.ranks && dearest)
        buffer_printf(out, ", led by %s", dearest);
}

static struct verdict judge_running(const struct model *model)
{
    const struct report *job = &model->now;
    struct balance balance = balance_of(model);
    size_t running = 0, held = 0, calling = 0;
    for (size_t i = 0; i < job->ranks.count; i++) {
        running += job->ranks.rows[i].state == RANK_RUNNING;
        held += is_held_up(&job->ranks.rows[i]);
        calling += model->loads[i].calls > 0 || job->ranks.rows[i].call;
    }
    struct verdict verdict = {ROLE_GOOD, "Healthy", {0}};
    if (held) {
        bool all = held == running && (int64_t)job->ranks.count >= model_job(model)->ranks;
        verdict = (struct verdict){all ? ROLE_BAD : ROLE_WARNING, all ? "Stuck" : "Waiting", {0}};
        describe_rank_groups(&verdict.text, job, RANK_NO_STATE);
    } else if (!balance.ranks) {
        verdict = (struct verdict){ROLE_PLAIN, "Running", {0}};
        describe_time(&verdict.text, model, balance);
    } else if (!calling) {
        verdict = (struct verdict){ROLE_PLAIN, "Quiet", {0}};
        buffer_printf(&verdict.text, "no rank has called MPI since the last reading");
    } else if (balance.imbalance >= UNEVEN && balance.ranks > 1) {
        double ranks = (double)balance.ranks;
        verdict = (struct verdict){ROLE_WARNING, "Uneven", {0}};
        buffer_printf(&verdict.text,
                      "the rest may be waiting for rank %s: %s in MPI, against their %s",
                      text_number(balance.least_rank).s, text_percent(balance.least).s,
                      text_percent((balance.mean * ranks - balance.least) / (ranks - 1)).s);
    } else if (balance.mean >= MOSTLY) {
        verdict = (struct verdict){ROLE_WARNING, "MPI-bound", {0}};
        describe_time(&verdict.text, model, balance);
    } else {
        buffer_printf(&verdict.text, "no rank is held up; ");
        describe_time(&verdict.text, model, balance);
    }
    return verdict;
}

static void describe_stale(struct buffer *out, const struct report *job)
{
    struct rank_group rank_group = {0};
    bool one_host = true;
    FOR_EACH (rank, job->ranks) {
        if (rank->state != RANK_STALE)
            continue;
        rank_group.like = rank_group.like ? rank_group.like : rank;
        one_host &= rank->host && same(rank->host, rank_group.like->host);
        buffer_add(&rank_group.ranks, &rank->rank, sizeof rank->rank);
    }
    if (!rank_group.like)
        return;
    rank_group_name(out, &rank_group);
    buffer_printf(out, " on %s: no answer, so rates and totals leave %s out",
                  one_host ? rank_group.like->host : "other hosts",
                  rank_group_size(&rank_group) == 1 ? "it" : "them");
    buffer_free(&rank_group.ranks);
}

struct verdict health_verdict(const struct model *model, double clock, double overdue)
{
    const struct job *job = model_job(model);
    struct verdict verdict = {ROLE_BAD, "Stale", {0}};
    struct phrase age = text_duration(fmax(clock - job->updated, 0));
    bool died = false, stale = false;
    FOR_EACH (rank, model->now.ranks) {
        died |= rank->state == RANK_DIED;
        stale |= rank->state == RANK_STALE;
    }

    if (*model->problem.text) {
        buffer_printf(&verdict.text, "these figures are %s old: %s", age.s, model->problem.text);
    } else if (job->state == JOB_LOST) {
        verdict.word = "Lost";
        buffer_printf(&verdict.text, "mpitd has gone; these figures are %s old", age.s);
    } else if (model_is_live(model) && clock - job->updated > overdue) {
        buffer_printf(&verdict.text, "%s; these figures are %s old",
                      model->job.running ? "mpitd is not answering" : "only its log is in reach",
                      age.s);
    } else if (died) {
        verdict.word = model_is_live(model) ? "Failing" : "Aborted";
        describe_rank_groups(&verdict.text, &model->now, RANK_DIED);
    } else if (model_is_live(model) && stale) {
        describe_stale(&verdict.text, &model->now);
    } else if (model_is_live(model)) {
        return judge_running(model);
    } else {
        bool well = job->state == JOB_FINISHED;
        verdict =
            (struct verdict){well ? ROLE_ACCENT : ROLE_BAD, well ? "Finished" : "Aborted", {0}};
        buffer_printf(&verdict.text, "at %s; ", text_date(job->ended).s);
        describe_time(&verdict.text, model, balance_of(model));
    }
    return verdict;
}
