/* What cannot wait for the next look at the ranks: one's death, or its handshake_wake_daemon(). */
#ifndef MPIT_DAEMON_WAKE_H
#define MPIT_DAEMON_WAKE_H

#include "daemon/host.h"

/* For a worker. Without it, or if it fails, these things are only noticed later. */
void wake_open(const struct host *host);
/* It is readable when there is news. -1 if there is none to poll. */
int wake_descriptor(void);
/* Makes it readable. Any thread may call this. */
void wake_worker(void);
/* Takes the news in, so that the descriptor is no longer readable. */
void wake_clear(void);

#endif
