#include "diagnose/verdict.h"

#include <math.h>

#include "diagnose/check.h"
#include "diagnose/describe.h"
#include "diagnose/waits.h"
#include "util/base.h"
#include "util/text.h"

#define MOSTLY 0.8 /* of the time in MPI */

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
        buffer_printf(out, "no time has been measured");
    if (balance.ranks && costliest)
        buffer_printf(out, ", led by %s", costliest);
}

/* Adds the worst finding, and how many more there are. */
static void describe_findings(struct buffer *out, const struct report *job)
{
    finding_headline(out, job, job->findings.rows);
    if (job->findings.count > 1)
        buffer_printf(out, "; and %zu more finding%s", job->findings.count - 1,
                      job->findings.count > 2 ? "s" : "");
}

static void describe_no_findings(struct buffer *out, const struct report *job,
                                 struct balance balance, const char *costliest)
{
    struct buffer kinds = {0};
    buffer_printf(out, "no findings; ");
    describe_time(out, balance, costliest);
    FOR_EACH (unchecked, job->unchecked) {
        if (!strstr(buffer_text(&kinds), unchecked->kind))
            buffer_item(&kinds, ", ", unchecked->kind);
    }
    if (kinds.size)
        buffer_printf(out, ". Not checked: %s", kinds.data);
    buffer_free(&kinds);
}

static struct verdict judge_running(const struct report *job, const struct load *loads,
                                    const char *costliest)
{
    struct balance balance = balance_of(job, loads);
    const struct finding *worst = job->findings.count ? job->findings.rows : NULL;
    size_t running = 0, held = 0, calling = 0;
    for (size_t i = 0; i < job->ranks.count; i++) {
        running += job->ranks.rows[i].state == RANK_RUNNING;
        held += rank_is_held_up(&job->ranks.rows[i]);
        calling += loads[i].calls > 0 || job->ranks.rows[i].call;
    }
    bool all_held = held && held == running && (int64_t)job->ranks.count >= job->jobs.rows->ranks;
    bool hung = worst && finding_is_fatal(worst);
    struct verdict verdict = {HEALTH_DOUBTFUL, "Waiting", {0}};
    if (hung || all_held) {
        verdict = (struct verdict){HEALTH_BAD, "Stuck", {0}};
        if (hung)
            buffer_printf(&verdict.text, "%s; ", worst->title);
        describe_rank_groups(&verdict.text, job, RANK_NO_STATE);
    } else if (worst && !(held && finding_is_of_launch(worst))) {
        verdict.word = finding_is_of_launch(worst) ? "Misconfigured" : "Slow";
        describe_findings(&verdict.text, job);
    } else if (held) {
        describe_rank_groups(&verdict.text, job, RANK_NO_STATE);
    } else if (!(efficiency_of(job).seconds >= SHORT_JOB) || !balance.ranks) {
        verdict = (struct verdict){HEALTH_UNCLEAR, "Running", {0}};
        buffer_printf(&verdict.text, "too early to judge; ");
        describe_time(&verdict.text, balance, costliest);
    } else if (!calling) {
        verdict = (struct verdict){HEALTH_UNCLEAR, "Quiet", {0}};
        buffer_printf(&verdict.text, "no rank has called MPI since the last reading");
    } else {
        verdict = balance.mean >= MOSTLY ? (struct verdict){HEALTH_DOUBTFUL, "MPI-bound", {0}}
                                         : (struct verdict){HEALTH_GOOD, "Healthy", {0}};
        describe_no_findings(&verdict.text, job, balance, costliest);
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
        FOR_EACH (finding, job->findings) {
            if (finding_is_fatal(finding))
                buffer_printf(&verdict.text, "%s; ", finding->title);
        }
        describe_rank_groups(&verdict.text, job, RANK_DIED);
    } else if (running && stale) {
        verdict.word = "Stale";
        describe_stale(&verdict.text, job);
    } else if (running) {
        return judge_running(job, loads, costliest);
    } else if (row->ending && job->findings.count) {
        verdict.word = "Failed";
        describe_findings(&verdict.text, job);
    } else if (!job_has_ended(row->state)) {
        verdict = (struct verdict){HEALTH_UNCLEAR, "Unknown", {0}};
        buffer_printf(&verdict.text, "the log does not say whether the job has ended");
    } else {
        if (row->state == JOB_FINISHED)
            verdict = (struct verdict){HEALTH_FINISHED, "Finished", {0}};
        buffer_printf(&verdict.text, "at %s; ", text_date(row->ended).s);
        if (job->findings.count)
            describe_findings(&verdict.text, job);
        else
            describe_no_findings(&verdict.text, job, balance_of(job, loads), costliest);
        if (job->findings.count && row->state == JOB_FINISHED)
            verdict.health = HEALTH_DOUBTFUL;
    }
    return verdict;
}
