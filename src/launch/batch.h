/* What the batch system says about the allocation that this process is in. */
#ifndef MPIT_LAUNCH_BATCH_H
#define MPIT_LAUNCH_BATCH_H

#include "util/base.h"

/* These two are NULL outside one. */
static inline const char *batch_job(void)
{
    return getenv("SLURM_JOB_ID");
}

static inline const char *batch_step(void)
{
    return batch_job() ? getenv("SLURM_STEP_ID") : NULL;
}

/* These three are 0 if it does not say. The end is in seconds since 1970. */
static inline double batch_end(void)
{
    return strtod(text_or(getenv("SLURM_JOB_END_TIME"), ""), NULL);
}

static inline int64_t batch_hosts(void)
{
    return strtoll(text_or(getenv("SLURM_JOB_NUM_NODES"), ""), NULL, 10);
}

static inline int64_t batch_ranks(void)
{
    return strtoll(text_or(getenv("SLURM_NTASKS"), ""), NULL, 10);
}

/* Whether there is an allocation whose hosts batch_hosts() cannot count. */
static inline bool batch_hides_hosts(void)
{
    return getenv("PBS_NODEFILE") || getenv("LSB_HOSTS");
}

#endif
