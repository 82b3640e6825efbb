/* What the dashboard knows. It reads nothing itself: readings are handed to it, from a running job
 * or from a log alike. Start it zeroed. */
#ifndef MPIT_TUI_MODEL_H
#define MPIT_TUI_MODEL_H

#include "client/job.h"
#include "diagnose/verdict.h"
#include "tui/trace.h"
#include "vars/plugin.h"

#define READING_PARTS (PART_HOSTS | PART_COUNTERS | PART_CHANGES | PART_NOTES | PART_FABRIC)

enum {
    MOST_DETAILED = 512, /* ranks or ports, up to which each one's details are worth fetching */
    MOST_JOBS = 100,
};

struct model {
    bool has_job;
    struct job_ref job;
    struct report now;  /* the last reading, with ranks in order; empty before the first */
    unsigned parts;     /* that it was asked for */
    struct load *loads; /* one for each of its ranks */
    struct trace trace;
    struct report catalog; /* PART_VARIABLES */
    struct plugin plugin;  /* valid once there is a catalog */
    struct report context; /* the last PART_CONTEXT */
    struct report pvars;   /* the last PART_READINGS */
    struct report pvar_history;
    struct report stacks; /* as last asked for; empty if that failed */
    struct mpit_error stacks_problem;
    unsigned stacks_asked;     /* the number of that request */
    struct mpit_error problem; /* why the last reading failed, or empty */

    bool has_jobs;
    struct report jobs;       /* running ones first, then recent ones */
    struct job_ref *job_refs; /* one for each */
};

/* Forgets the present job, and turns to this one or to none. */
void model_open(struct model *model, const struct job_ref *job);
/* Each takes the report over, and leaves it empty. */
void model_take_reading(struct model *model, struct report *reading);
void model_take_catalog(struct model *model, struct report *catalog, struct plugin plugin);
void model_take_context(struct model *model, struct report *context);
void model_take_samples(struct model *model, struct report *samples);
void model_take_stacks(struct model *model, struct report *stacks, const struct mpit_error *problem,
                       unsigned asked);
void model_take_pvars(struct model *model, struct report *pvars);

/* NULL until the job has been read. */
const struct job *model_job(const struct model *model);
bool model_is_live(const struct model *model);

#endif
