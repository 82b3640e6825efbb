/* The ranks' pages as rows. */
#ifndef MPIT_DAEMON_COUNTERS_H
#define MPIT_DAEMON_COUNTERS_H

#include "daemon/host.h"

/* Adds the tables of PART_COUNTERS and PART_RANK_CALLS, as far as `parts` has them. */
void counters_report(const struct host *host, struct report *report, unsigned parts);
/* Only the `comms` table. */
void counters_report_comms(const struct host *host, struct report *report);

#endif
