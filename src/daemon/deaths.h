/* How this host's ranks ended, and in which order. */
#ifndef MPIT_DAEMON_DEATHS_H
#define MPIT_DAEMON_DEATHS_H

#include "daemon/host.h"

/* For the supervisor, as each rank arrives. From then on the kernel keeps the order of their ends,
 * however late the worker comes to look. */
void deaths_watch(const struct member *member);
/* For each worker, at its start. */
void deaths_open(const struct host *host);
/* Call as soon as a process may have gone. */
void deaths_notice(struct host *host);
/* Whether it has ended, or is ending, in any way but with status 0 after MPI_Finalize. */
bool member_has_failed(const struct member *member);

/* Adds `deaths`, without names for their places. */
void deaths_report(struct host *host, struct report *report);
/* Leaves one row for those that are alike, with the earliest first. */
void deaths_merge(struct report *report);

/* Sends a signal to each rank that is still there. */
void deaths_cause(const struct host *host, int signal);

#endif
