/* The worker starts once the ranks are out of MPI_Init. If they stay there for long, a worker is
 * started early, so that commands and the log can tell. It knows only the ranks of this host. */
#ifndef MPIT_DAEMON_SLOW_START_H
#define MPIT_DAEMON_SLOW_START_H

#include "daemon/host.h"

/* Call it now and then while nothing is heard from the ranks. */
void slow_start_watch(struct host *host);
/* Call it when something is. It ends the early worker, if there is one. */
void slow_start_interrupt(struct host *host);

#endif
