/* Whether a job may be about to appear, before it has a daemon that could say so. */
#ifndef MPIT_CLIENT_STARTING_H
#define MPIT_CLIENT_STARTING_H

#include <stdbool.h>

/* True if in the last `seconds` this user has started an mpit-run, or a process that preloads the
 * shim, on this host and with our MPIT_HOME, and it is still there. */
bool starting_job_seen(int seconds);

#endif
