/* Where this host's ranks ran, whether they got their CPUs, and the evidence of what carried their
 * bytes. Readings cost much more than a look at the pages, so they grow rare as the job goes on. */
#ifndef MPIT_DAEMON_PLACEMENT_H
#define MPIT_DAEMON_PLACEMENT_H

#include "daemon/host.h"

/* For the supervisor, before its first worker. */
void placement_start(const struct host *host);
/* Takes a reading if one is due. It never needs a waking of its own. */
void placement_tick(struct host *host, bool watched);
/* Fills in a member's CPUs and threads. */
void placement_fill_rank(struct report *report, struct rank *row, const struct host *host,
                         const struct member *member);
/* Adds the host's row, if PART_HOSTS is asked for. Call it after fabric_report(). */
void placement_report(const struct host *host, struct report *report, unsigned parts);

#endif
