/* Messages between ranks, on our own copy of world. One thread uses it at a time. */
#ifndef MPIT_BACKEND_CHANNEL_H
#define MPIT_BACKEND_CHANNEL_H

#include "mpit/backend/rank.h"

struct message {
    enum { MESSAGE_INVITATION, MESSAGE_VOTE, MESSAGE_DECISION } kind;
    uint32_t verdict;
    uint64_t balance;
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
