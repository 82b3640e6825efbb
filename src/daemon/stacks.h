/* The stacks of the job's ranks, as `frames`. They go up the tree as addresses, merged at each
 * host, and only the head names them. */
#ifndef MPIT_DAEMON_STACKS_H
#define MPIT_DAEMON_STACKS_H

#include "daemon/host.h"

/* Starts reading this host's stacks, unless that is under way. */
void stacks_take(const struct host *host);
bool stacks_are_being_taken(void);
/* Adds those that were read last. A rank that has none has the place of its last MPI call. */
void stacks_report(const struct host *host, struct report *report);

/* Leaves one of each stack, for all its ranks, with the rarest first. */
void stacks_merge(struct report *report);

#endif
