/* The daemon's side of a replay: when all members of a communicator have stopped before a call in
 * the script, it asks for that change as a command would. It keeps no state of its own. */
#ifndef MPIT_DAEMON_REPLAY_H
#define MPIT_DAEMON_REPLAY_H

#include "daemon/record.h"
#include "model/request.h"

/* Leaves the script empty if this job is no replay. Otherwise the log gets a note that it is. */
void replay_open(struct report *script, struct record *record);
/* If a change is due, fills in its request and gives its communicator; otherwise 0. */
uint64_t replay_due(const struct report *script, const struct record *record,
                    struct request *request);
/* Lets the members go on, once the attempt is open or the change is refused. */
void replay_release(struct tree *tree, uint64_t comm);

#endif
