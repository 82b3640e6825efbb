#include "tui/model.h"

#include <math.h>
#include <stdlib.h>

#include "core/base.h"

static void list_candidates(struct model *model)
{
    struct job_list list = {0};
    report_free(&model->candidates);
    job_list(&list, NULL);
    FOR_EACH (entry, list) {
        struct job_ref job = job_from_entry(entry);
        struct report report = {0};
        if (entry->running && job_read(&job, &report, PART_JOB, NULL) == 0)
            report_add_copy(&model->candidates, TABLE_jobs, report.jobs.rows);
        report_free(&report);
    }
    free(list.rows);
}

int model_refresh(struct model *model)
{
    if (!model->has_job && job_find(&model->job, model->wanted, &model->problem) < 0) {
        list_candidates(model);
        return -1;
    }
    model->has_job = true;
    if (!model->variables.variables.count) {
        report_free(&model->variables);
        job_read(&model->job, &model->variables, PART_VARIABLES, NULL);
    }
    struct report reading = {0};
    if (job_read(&model->job, &reading, PART_COUNTERS | PART_CHANGES | PART_NOTES,
                 &model->problem) < 0) {
        report_free(&reading);
        return -1;
    }
    *model->problem.text = '\0';
    report_free(&model->before);
    model->before = model->now;
    model->now = reading;
    return 0;
}

void model_choose(struct model *model, size_t candidate)
{
    if (candidate < model->candidates.jobs.count)
        model->has_job =
            job_find(&model->job, model->candidates.jobs.rows[candidate].id, &model->problem) == 0;
}

struct rates model_rates(const struct model *model, const struct rank *rank)
{
    size_t place = (size_t)(rank - model->now.ranks.rows);
    const struct job *job = model->now.jobs.rows;
    struct rank earlier = {0};
    double seconds = job->updated - job->started;
    if (place < model->before.ranks.count &&
        rank->seconds > model->before.ranks.rows[place].seconds && same(job->state, "running")) {
        earlier = model->before.ranks.rows[place];
        seconds = job->updated - model->before.jobs.rows[0].updated;
    }
    if (!(seconds > 0) || rank->calls < 0 || rank->bytes < 0)
        return (struct rates){NAN, NAN, NAN};
    double sampled = rank->seconds - earlier.seconds;
    return (struct rates){
        .calls = ((double)rank->calls - (double)earlier.calls) / seconds,
        .bytes = ((double)rank->bytes - (double)earlier.bytes) / seconds,
        .mpi_share = sampled > 0 ? (rank->mpi_seconds - earlier.mpi_seconds) / sampled : NAN,
    };
}
