/* Changes that some calls have missed, because their communicator could not be given a twin. */
#ifndef MPIT_DAEMON_MISSED_H
#define MPIT_DAEMON_MISSED_H

#include "daemon/question.h"

/* Makes each such change in `known` partial, with the reason. True if there was a new one. */
bool missed_mark_changes(struct report *known, const struct rank_counts *rank_counts);

#endif
