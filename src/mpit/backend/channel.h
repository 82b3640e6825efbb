/* Messages between ranks, on our own copy of world. One thread uses it at a time. */
#ifndef MPIT_BACKEND_CHANNEL_H
#define MPIT_BACKEND_CHANNEL_H

#include "mpit/backend/rank.h"

struct vote {
    enum verdict verdict; /* VERDICT_COMMITTED is a yes */
    /* Adds up to zero over all ranks exactly when the members of every communicator have made
     * the same calls on it, so that "from its next collective" means one call to them all. */
    uint64_t balance;
    int64_t in_calls_ns, elapsed_ns; /* of a trial's batch; the greatest of each counts */
};

struct message {
    enum { MESSAGE_INVITATION, MESSAGE_VOTE, MESSAGE_DECISION } kind;
    struct vote vote;
    struct ticket_terms terms;
};

/* Collective on world. Only for a job in which every rank is known to have the shim. */
void channel_open(void);
/* Whether this many more messages can be sent. */
bool channel_has_room(size_t messages);
/* Never waits. */
void channel_send(int world_rank, const struct message *message);
bool channel_receive(struct message *message);
/* Collective on world. Takes delivery of all that was sent, because libraries print warnings
 * about messages that are left over. */
void channel_close(void);

#endif
