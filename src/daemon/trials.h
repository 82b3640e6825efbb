/* What the ranks' trials have measured, as rows. */
#ifndef MPIT_DAEMON_TRIALS_H
#define MPIT_DAEMON_TRIALS_H

#include "daemon/host.h"

/* Adds the tables of PART_TRIALS, for the ranks on this host. */
void trials_report(const struct host *host, struct report *report);

#endif
