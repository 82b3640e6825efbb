/* A replay's changes must come at their recorded calls, however fast the job runs. So a rank stops
 * just before such a call until the daemon has named it for an agreement, in the ordinary way. */
#ifndef MPIT_BACKEND_REPLAY_H
#define MPIT_BACKEND_REPLAY_H

#include "mpit/backend/comm.h"

/* Before a blocking collective is counted. It waits only in a replay, and only a bounded time. */
COLD void replay_stop_if_due(struct communicator *comm);
/* The next blocking collective at which replay_stop_if_due() has work to do, or UINT64_MAX. */
COLD uint64_t replay_next_stop(const struct communicator *comm);
/* Collective over the channel: gives rank 0's script to hosts that may not see its file. */
void replay_share(void);

#endif
