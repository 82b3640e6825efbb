/* A job's health in one word and one sentence. */
#ifndef MPIT_DIAGNOSE_VERDICT_H
#define MPIT_DIAGNOSE_VERDICT_H

#include "model/report.h"
#include "util/buffer.h"

/* A rank's recent pace: since the start, in the first reading and in a job that has ended. */
struct load {
    double calls, bytes; /* each second */
    double cpu;          /* cores */
    double share;        /* of its time that is in MPI, smoothed over a few seconds */
    double sampled;      /* the weight of that share */
};

/* Shares of time in MPI. The rank with the least computes the longest, so the rest wait for it. */
struct balance {
    size_t ranks; /* with a known share; with none, the rest means nothing */
    double mean, least, most;
    int64_t least_rank, most_rank;
    double imbalance; /* mean - least: the time that even work would save */
};

/* Here and below, `loads` has one for each of the job's ranks. */
struct balance balance_of(const struct report *job, const struct load *loads);

enum health { HEALTH_UNCLEAR, HEALTH_GOOD, HEALTH_FINISHED, HEALTH_DOUBTFUL, HEALTH_BAD };

struct verdict {
    enum health health;
    const char *word; /* "Healthy" */
    struct buffer text;
};

/* The job must have its findings. `costliest` is the function that takes most time, or NULL. The
 * caller frees the text. */
struct verdict verdict_of(const struct report *job, const struct load *loads,
                          const char *costliest);

#endif
