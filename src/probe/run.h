/* One throw-away job of mpit-probe; vars/probe-protocol.h has the other side. */
#ifndef MPIT_PROBE_RUN_H
#define MPIT_PROBE_RUN_H

#include "model/report.h"
#include "vars/measured.h"

/* Start it zeroed, and set the first two fields. */
struct runner {
    char **command;
    double timeout; /* seconds for one run */
    char folder[PATH_MAX];
    size_t batches_taken; /* by the last run's ranks */
    double seconds;       /* that the last run took */
};

/* Makes the shared folder. From then on, an interrupt ends the job that is running, and makes
 * runner_interrupted() true. */
int runner_open(struct runner *runner, struct mpit_error *err);
void runner_close(struct runner *runner);
bool runner_interrupted(void);

/* Runs the command once, offering its ranks the names in batches of `batch`, and adds the marks
 * that they report to `seen`. Fails if the job does, with the end of its output. */
int runner_run(struct runner *runner, const char *const *names, size_t count, size_t batch,
               struct measured *seen, struct mpit_error *err);

#endif
