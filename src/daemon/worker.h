/* The head's worker, which may be replaced: it looks at its ranks, answers commands,
 * drives changes and writes the log. */
#ifndef MPIT_DAEMON_WORKER_H
#define MPIT_DAEMON_WORKER_H

#include "daemon/host.h"

/* Returns when the job is over and its log is written. */
void worker_run(struct host *host);

#endif
