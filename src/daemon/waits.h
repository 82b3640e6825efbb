/* The rows of PART_WAITS. */
#ifndef MPIT_DAEMON_WAITS_H
#define MPIT_DAEMON_WAITS_H

#include "daemon/host.h"
#include "symbols/symbols.h"

/* For the ranks of this host. A rank that has just died counts as it last was. */
void waits_report(struct host *host, struct report *report);
/* Leaves one row of `wait_sites` for each id. */
void waits_merge(struct report *report);
/* Fills in their names, as far as those can be had by `deadline`, a clock_ns(). */
void waits_name_sites(struct report *report, struct symbols *symbols, int64_t deadline);

#endif
