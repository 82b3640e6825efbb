#include "tui/health.h"

#include <math.h>

#include "diagnose/findings.h"
#include "util/base.h"
#include "util/text.h"

static const char *costliest_function(const struct model *model)
{
    const struct trace *trace = &model->trace;
    double end = model_job(model)->updated, best = 0;
    const struct moment *from = trace_at(trace, model_is_live(model) ? end - LATELY : 0);
    const char *costliest = NULL;
    for (size_t i = 0; i < trace->name_count; i++) {
        double share = trace_pace(trace, from, trace_at(trace, end), trace->names[i]).share;
        costliest = share > best ? trace->names[i] : costliest;
        best = fmax(best, share);
    }
    return costliest;
}

struct verdict health_verdict(const struct model *model, double clock, double overdue)
{
    const struct job *job = model_job(model);
    struct verdict verdict = {HEALTH_BAD, "Stale", {0}};
    struct phrase age = text_duration(fmax(clock - job->updated, 0));
    if (*model->problem.text) {
        buffer_printf(&verdict.text, "these figures are %s old: %s", age.s, model->problem.text);
    } else if (job->state == JOB_LOST) {
        verdict.word = "Lost";
        buffer_printf(&verdict.text, "mpitd has gone; these figures are %s old", age.s);
        FOR_EACH (finding, model->now.findings) {
            if (finding_is_fatal(finding))
                buffer_printf(&verdict.text, ". %s", finding->title);
        }
    } else if (model_is_live(model) && clock - job->updated > overdue) {
        buffer_printf(&verdict.text, "%s; these figures are %s old",
                      model->job.running ? "mpitd is not answering" : "only its log is in reach",
                      age.s);
    } else {
        return verdict_of(&model->now, model->loads, costliest_function(model));
    }
    return verdict;
}
