/* Trials, from the daemon's side: their orders, and what they have measured. */
#ifndef MPIT_DAEMON_TRIALS_H
#define MPIT_DAEMON_TRIALS_H

#include "daemon/host.h"

/* Makes an empty order into a trial on these terms, if they are within bounds. */
int trials_order(struct order *order, const struct trial *terms, struct mpit_error *err);
/* Gives one of its candidates the settings of a change that has been vetted. */
int trials_enter(struct order *order, int64_t candidate, const struct order *change,
                 struct mpit_error *err);

/* Adds the tables of PART_TRIALS, for the ranks on this host. */
void trials_report(const struct host *host, struct report *report);

#endif
