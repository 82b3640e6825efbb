/* What the dashboard knows. Start it zeroed, but for `wanted`. */
#ifndef MPIT_TUI_MODEL_H
#define MPIT_TUI_MODEL_H

#include "client/job.h"

struct model {
    const char *wanted; /* as for job_find() */
    bool has_job;
    struct job_ref job;
    struct report now, before; /* the last two readings */
    struct report variables;   /* read once */
    struct report candidates;  /* with no job chosen: the rows of those that are running */
    struct mpit_error problem; /* why the last refresh failed, or empty */
};

/* Finds the job if that is still to do, and reads it. On failure the last reading stays. */
int model_refresh(struct model *model);
/* Picks one of the candidates. */
void model_choose(struct model *model, size_t candidate);

struct rates {
    double calls, bytes; /* each second */
    double mpi_share;
};

/* Between the last two readings, or since the start if there is only one or the job has ended. */
struct rates model_rates(const struct model *model, const struct rank *rank);

#endif
