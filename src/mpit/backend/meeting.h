/* A vote among the members of a communicator, at one collective call. The verdict is a yes on all
 * of them or on none, and a member that does not come in time holds the others up only until then.
 * docs/architecture.md has the protocol and the reasons why it is safe. */
#ifndef MPIT_BACKEND_MEETING_H
#define MPIT_BACKEND_MEETING_H

#include "mpit/backend/channel.h"
#include "mpit/backend/comm.h"

struct meeting {
    struct communicator *comm;
    struct ticket_terms terms; /* the same on all members, and in no other meeting */
    struct ticket *ticket;     /* NULL, or one by which the daemon can call it off */
    /* This member's vote. It is asked for once the first member is known to have come. */
    struct vote (*vote)(const struct meeting *meeting);
    /* The first member's verdict on all votes. */
    enum verdict (*decide)(const struct meeting *meeting, struct vote all);
    /* If not NULL, a member that has voted calls this with the verdict, and gives its result. */
    enum verdict (*conclude)(enum verdict verdict);
};

/* Gives VERDICT_LATE at once if another thread is in a meeting. */
enum verdict meeting_hold(const struct meeting *meeting);
bool meeting_is_open(const struct meeting *meeting);

#endif
