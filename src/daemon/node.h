/* The worker on a host other than the head's: it looks at its ranks and answers its parent. */
#ifndef MPIT_DAEMON_NODE_H
#define MPIT_DAEMON_NODE_H

#include "daemon/host.h"

/* Returns when the head has logged the job's end, or is out of reach by then. */
void node_run(struct host *host);

#endif
