/* The head gives its job an id, and with it a log and a control socket. */
#ifndef MPIT_DAEMON_JOB_ID_H
#define MPIT_DAEMON_JOB_ID_H

#include "daemon/host.h"

void job_id_assign(struct host *host);
/* For a host that turns out not to be the head's. It need not have had an id. */
void job_id_drop(struct host *host);

#endif
