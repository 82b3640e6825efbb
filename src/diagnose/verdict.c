#include "diagnose/verdict.h"

#include <math.h>

#include "diagnose/waits.h"
#include "util/base.h"
#include "util/text.h"

#define UNEVEN 0.15 /* of imbalance */
#define MOSTLY 0.8  /* of the time in MPI */

enum { MOST_IN_VERDICT = 4 };

struct balance balance_of(const struct report *job, const struct load *loads)
{
    struct balance balance = {.least = INFINITY, .most = -INFINITY};
    for (size_t i = 0; i < job->ranks.count; i++) {
        double share = loads[i].share;
        if (!(share >= 0))
            continue;
        balance.ranks++;
        balance.mean += (share - balance.mean) / (double)balance.ranks;
        if (share < balance.least) {
            balance.least = share;
            balance.least_rank = job->ranks.rows[i].rank;
        }
        if (share > balance.most) {
            balance.most = share;
            balance.most_rank = job->ranks.rows[i].rank;
        }
    }
    balance.imbalance = balance.ranks ? fmax(balance.mean - balance.least, 0) : NAN;
    return balance;
}

static void describe_rank_groups(struct buffer *out, const struct report *job,
                                 enum rank_state state)
{
    struct rank_groups groups = rank_groups_find(job);
    size_t told = 0;
    FOR_EACH (group, groups) {
        bool running = group->like->state == RANK_RUNNING;
        if ((state && group->like->state != state) || told++ >= MOST_IN_VERDICT)
            continue;
        buffer_printf(out, "%s", told > 1 ? "; " : "");
        rank_group_name(out, group);
        buffer_printf(out, "%s", running && group->like->call ? " in " : " ");
        describe_activity(out, job, group->like, !group->mixed_peers);
        if (rank_is_held_up(group->like))
            buffer_printf(out, " for %s", text_duration(group->shortest).s);
    }
    if (told > MOST_IN_VERDICT)
        buffer_printf(out, "; and %zu more groups", told - MOST_IN_VERDICT);
    rank_groups_free(&groups);
}

static void describe_time(struct buffer *out, struct balance balance, const char *costliest)
{
    if (balance.ranks)
        buffer_printf(out, "%s of the time in MPI", text_percent(balance.mean).s);
    else
        buffer_printf(out, "no time has been sampled");
    if (balance.ranks && costliest)
        buffer_printf(out, ", led by %s", costliest);
}

static struct verdict judge_running(const struct report *job, const struct load *loads,
                                    const char *costliest)
{
    struct balance balance = balance_of(job, loads);
    size_t running = 0, held = 0, calling = 0;
    for (size_t i = 0; i < job->ranks.count; i++) {
        running += job->ranks.rows[i].state == RANK_RUNNING;
        held += rank_is_held_up(&job->ranks.rows[i]);
        calling += loads[i].calls > 0 || job->ranks.rows[i].call;
    }
    struct verdict verdict = {HEALTH_GOOD, "Healthy", {0}};
    if (held) {
        bool all = held == running && (int64_t)job->ranks.count >= job->jobs.rows->ranks;
        verdict =
            (struct verdict){all ? HEALTH_BAD : HEALTH_DOUBTFUL, all ? "Stuck" : "Waiting", {0}};
        describe_rank_groups(&verdict.text, job, RANK_NO_STATE);
    } else if (!balance.ranks) {
        verdict = (struct verdict){HEALTH_UNCLEAR, "Running", {0}};
        describe_time(&verdict.text, balance, costliest);
    } else if (!calling) {
        verdict = (struct verdict){HEALTH_UNCLEAR, "Quiet", {0}};
        buffer_printf(&verdict.text, "no rank has called MPI since the last reading");
    } else if (balance.imbalance >= UNEVEN && balance.ranks > 1) {
        double ranks = (double)balance.ranks;
        verdict = (struct verdict){HEALTH_DOUBTFUL, "Uneven", {0}};
        buffer_printf(&verdict.text,
                      "the rest may be waiting for rank %s: %s in MPI, against their %s",
                      text_number(balance.least_rank).s, text_percent(balance.least).s,
                      text_percent((balance.mean * ranks - balance.least) / (ranks - 1)).s);
    } else if (balance.mean >= MOSTLY) {
        verdict = (struct verdict){HEALTH_DOUBTFUL, "MPI-bound", {0}};
        describe_time(&verdict.text, balance, costliest);
    } else {
        buffer_printf(&verdict.text, "no rank is held up; ");
        describe_time(&verdict.text, balance, costliest);
    }
    return verdict;
}

static void describe_stale(struct buffer *out, const struct report *job)
{
    struct rank_group group = {0};
    bool one_host = true;
    FOR_EACH (rank, job->ranks) {
        if (rank->state != RANK_STALE)
            continue;
        group.like = group.like ? group.like : rank;
        one_host &= rank->host && same(rank->host, group.like->host);
        buffer_add(&group.ranks, &rank->rank, sizeof rank->rank);
    }
    if (!group.like)
        return;
    rank_group_name(out, &group);
    buffer_printf(out, " on %s: no answer, so rates and totals leave %s out",
                  one_host ? group.like->host : "other hosts",
                  rank_group_size(&group) == 1 ? "it" : "them");
    buffer_free(&group.ranks);
}

struct verdict verdict_of(const struct report *job, const struct load *loads, const char *costliest)
{
    const struct job *row = job->jobs.rows;
    struct verdict verdict = {HEALTH_BAD, "Aborted", {0}};
    bool running = row->state == JOB_RUNNING, died = false, stale = false;
    FOR_EACH (rank, job->ranks) {
        died |= rank->state == RANK_DIED;
        stale |= rank->state == RANK_STALE;
    }
    if (died) {
        verdict.word = running ? "Failing" : "Aborted";
        describe_rank_groups(&verdict.text, job, RANK_DIED);
    } else if (running && stale) {
        verdict.word = "Stale";
        describe_stale(&verdict.text, job);
    } else if (running) {
        return judge_running(job, loads, costliest);
    } else if (!job_has_ended(row->state)) {
        verdict = (struct verdict){HEALTH_UNCLEAR, "Unknown", {0}};
        buffer_printf(&verdict.text, "the log does not say whether the job has ended");
    } else {
        if (row->state == JOB_FINISHED)
            verdict = (struct verdict){HEALTH_FINISHED, "Finished", {0}};
        buffer_printf(&verdict.text, "at %s; ", text_date(row->ended).s);
        describe_time(&verdict.text, balance_of(job, loads), costliest);
    }
    return verdict;
}
