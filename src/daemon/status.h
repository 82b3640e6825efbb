/* The head's status socket; see net/control.h. A thread serves it, so it answers at once even while
 * the worker waits for other hosts. */
#ifndef MPIT_DAEMON_STATUS_H
#define MPIT_DAEMON_STATUS_H

#include "daemon/host.h"

void status_open(const struct host *host);
void status_set_ended(void);

#endif
