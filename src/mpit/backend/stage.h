/* One rank's part in a change. All that can fail locally is done before it votes, so that a yes
 * is a promise. One change is staged at a time, and it ends with one of the last two calls. */
#ifndef MPIT_BACKEND_STAGE_H
#define MPIT_BACKEND_STAGE_H

#include "mpit/backend/channel.h"
#include "mpit/backend/comm.h"

struct vote stage_prepare(struct communicator *comm, const struct ticket_terms *terms);
/* Collective on the communicator. Gives VERDICT_COMMITTED, or one that says why the change was
 * taken back, alike everywhere. */
enum verdict stage_commit(void);
void stage_discard(void);

#endif
