/* How the members of a communicator agree to change at one collective call, or not at all. */
#ifndef MPIT_BACKEND_AGREE_H
#define MPIT_BACKEND_AGREE_H

#include "mpit/backend/comm.h"

/* Called on entering the blocking collective that the daemon named. */
COLD void agree_on_change(struct communicator *comm);

#endif
