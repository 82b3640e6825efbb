/* The ranks' pages as rows. */
#ifndef MPIT_DAEMON_COUNTERS_H
#define MPIT_DAEMON_COUNTERS_H

#include "daemon/host.h"

/* The id of the row for calls on communicators that have no slot, or no longer have one. */
#define OTHER_COMMS "others"

/* Adds the tables of PART_COUNTERS, PART_RANK_CALLS and PART_CALL_SIZES, as far as `parts` has
 * them. */
void counters_report(const struct host *host, struct report *report, unsigned parts);
/* Only the `comms` table. */
void counters_report_comms(const struct host *host, struct report *report);

#endif
