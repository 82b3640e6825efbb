#include "tui/model.h"

#include <math.h>

#include "fabric/describe.h"
#include "util/base.h"

/* Ranks work and wait by turns, so one short interval says little about a rank. */
#define SMOOTHING_SECONDS 2.0

enum { MOST_PVAR_HISTORY = 20000 };

static void take(struct report *kept, struct report *from)
{
    report_free(kept);
    *kept = *from;
    *from = (struct report){0};
}

void model_open(struct model *model, const struct job_ref *job)
{
    report_free(&model->now);
    report_free(&model->catalog);
    report_free(&model->context);
    report_free(&model->pvars);
    report_free(&model->pvar_history);
    report_free(&model->stacks);
    trace_free(&model->trace);
    free(model->loads);
    model->loads = NULL;
    *model->problem.text = '\0';
    model->has_job = job != NULL;
    if (job)
        model->job = *job;
}

const struct job *model_job(const struct model *model)
{
    return model->now.jobs.count ? model->now.jobs.rows : NULL;
}

bool model_is_live(const struct model *model)
{
    return model_job(model) && model_job(model)->state == JOB_RUNNING;
}

static int by_rank(const void *a, const void *b)
{
    const struct rank *first = a, *second = b;
    return (first->rank > second->rank) - (first->rank < second->rank);
}

static void sort_ranks(struct report *reading)
{
    for (size_t i = 1; i < reading->ranks.count; i++) {
        if (reading->ranks.rows[i - 1].rank > reading->ranks.rows[i].rank) {
            qsort(reading->ranks.rows, reading->ranks.count, sizeof(struct rank), by_rank);
            return;
        }
    }
}

static double rate_of(int64_t now, int64_t before, double seconds)
{
    return before >= 0 && now >= before && seconds > 0 ? (double)(now - before) / seconds : NAN;
}

static struct load load_since_start(const struct rank *rank, double seconds)
{
    return (struct load){
        .calls = rate_of(rank->calls, 0, seconds),
        .bytes = rate_of(rank->bytes, 0, seconds),
        /* A process is older than its job by all that it did before MPI_Init returned. */
        .cpu = seconds > 30 ? rank->cpu_seconds / seconds : NAN,
        .share = rank->mpi_share,
        .sampled = rank->seconds,
    };
}

static struct load load_since(const struct rank *rank, const struct rank *before,
                              const struct load *earlier, double seconds, double fading)
{
    double kept = earlier->share >= 0 ? fading * fmin(earlier->sampled, SMOOTHING_SECONDS) : 0;
    double sampled = kept + rank->seconds - before->seconds;
    double in_mpi =
        (kept > 0 ? kept * earlier->share : 0) + rank->mpi_seconds - before->mpi_seconds;
    return (struct load){
        .calls = rate_of(rank->calls, before->calls, seconds),
        .bytes = rate_of(rank->bytes, before->bytes, seconds),
        .cpu = (rank->cpu_seconds - before->cpu_seconds) / seconds,
        .share = sampled > 0 && rank->state == RANK_RUNNING ? fmin(in_mpi / sampled, 1) : NAN,
        .sampled = sampled,
    };
}

static struct load *loads_of(const struct model *model, const struct report *reading)
{
    const struct job *job = reading->jobs.rows, *last = model_job(model);
    struct load *loads = calloc(reading->ranks.count + 1, sizeof *loads);
    double seconds = last && job->state == JOB_RUNNING ? job->updated - last->updated : 0;
    double fading = exp(-seconds / SMOOTHING_SECONDS);
    for (size_t i = 0; loads && i < reading->ranks.count; i++) {
        const struct rank *rank = &reading->ranks.rows[i];
        bool follows = seconds > 0 && i < model->now.ranks.count &&
                       model->now.ranks.rows[i].rank == rank->rank;
        if (rank->state == RANK_STALE || (follows && model->now.ranks.rows[i].state == RANK_STALE))
            loads[i] = (struct load){.calls = NAN, .bytes = NAN, .cpu = NAN, .share = NAN};
        else if (follows)
            loads[i] =
                load_since(rank, &model->now.ranks.rows[i], &model->loads[i], seconds, fading);
        else
            loads[i] = load_since_start(rank, job->updated - job->started);
    }
    return loads;
}

void model_take_reading(struct model *model, struct report *reading)
{
    const struct job *job = reading->jobs.rows;
    bool over = job_has_ended(job->state);
    *model->problem.text = '\0';
    if (model_job(model) && !over && job->updated <= model_job(model)->updated &&
        model_job(model)->updated - job->updated < 600) {
        /* The daemon is silent and this is its log, which is no newer than what we have. */
        model->now.jobs.rows[0].state = job->state;
        if (!model->now.port_counters.count)
            report_merge(&model->now, reading, PART_PORT_COUNTERS);
        if (!model->now.sites.count)
            report_merge(&model->now, reading, PART_SITES);
        if (!model->now.peers.count)
            report_merge(&model->now, reading, PART_PEERS);
        report_free(reading);
        return;
    }
    sort_ranks(reading);
    fabric_warn(reading);
    struct load *loads = loads_of(model, reading);
    if (!loads) {
        error_set(&model->problem, "out of memory");
        report_free(reading);
        return;
    }
    free(model->loads);
    model->loads = loads;
    trace_add_reading(&model->trace, reading);
    take(&model->now, reading);
}

void model_take_context(struct model *model, struct report *context)
{
    take(&model->context, context);
}

void model_take_catalog(struct model *model, struct report *catalog, struct plugin plugin)
{
    take(&model->catalog, catalog);
    model->plugin = plugin;
    FOR_EACH (variable, model->catalog.variables) { /* descriptions are wrapped afresh */
        for (char *at = (char *)variable->description; at && (at = strpbrk(at, "\n\t"));)
            *at = ' ';
    }
}

void model_take_samples(struct model *model, struct report *samples)
{
    trace_add_samples(&model->trace, samples);
    if (!model->pvar_history.pvar_samples.count) {
        FOR_EACH (sample, samples->pvar_samples)
            report_add_copy(&model->pvar_history, TABLE_pvar_samples, sample);
    }
    report_free(samples);
}

void model_take_stacks(struct model *model, struct report *stacks, const struct mpit_error *problem,
                       unsigned asked)
{
    take(&model->stacks, stacks);
    model->stacks_problem = *problem;
    model->stacks_asked = asked;
}

void model_take_pvars(struct model *model, struct report *pvars)
{
    struct report *history = &model->pvar_history, newer = {0};
    if (history->pvar_samples.count > MOST_PVAR_HISTORY) {
        for (size_t i = history->pvar_samples.count / 2; i < history->pvar_samples.count; i++)
            report_add_copy(&newer, TABLE_pvar_samples, &history->pvar_samples.rows[i]);
        take(history, &newer);
    }
    double last = model->pvars.jobs.count ? model->pvars.jobs.rows[0].updated : 0;
    FOR_EACH (spread, pvars->spreads) {
        if (model_is_live(model) && spread->time > last)
            report_add_copy(history, TABLE_pvar_samples, spread);
    }
    take(&model->pvars, pvars);
}
