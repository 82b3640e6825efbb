/* Ranks time their own calls. The daemon's look at them is for what a rank cannot say: that a call
 * has not returned, and when the rank died. */
#ifndef MPIT_DAEMON_LOOK_H
#define MPIT_DAEMON_LOOK_H

#include "daemon/host.h"

/* Brings each member's `seen` up to date. Call it after host_check(). */
void look_at_ranks(struct host *host);

#endif
