/* mpit-run's --tune and --tuned. They read logs, so they are lib/mpit/tuning.so, and mpit-run
 * itself starts jobs on a node that has no SQLite. */
#ifndef MPIT_TUNE_AT_LAUNCH_H
#define MPIT_TUNE_AT_LAUNCH_H

#include <stdbool.h>

#define LEAST_BUDGET 0.1
#define MOST_BUDGET 86400.0

struct run_tuning {
    bool tune, reductions, tuned;
    const char *budget; /* as typed, or NULL */
};

/* Starts the job, and gives its status. With nothing to do beside it, it becomes the launcher. */
__attribute__((visibility("default"))) int run_tuning(const struct run_tuning *tuning,
                                                      char **command);

#endif
