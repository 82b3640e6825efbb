/* The writes that the program itself makes through MPI_T. A host keeps its own in host->writes. */
#ifndef MPIT_DAEMON_WRITES_H
#define MPIT_DAEMON_WRITES_H

#include "daemon/host.h"

enum { MOST_WRITES = 10000 };

/* For a new worker: goes on from this host's rows among those logged, or with NULL, from what the
 * pages still hold. */
void writes_resume(struct host *host, const struct report *logged);
/* Takes in those made since the last call. */
void writes_take(struct host *host);

#endif
