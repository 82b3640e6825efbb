/* One attempt at an agreement on one communicator, as one host's daemon takes part in it. All its
 * state is in the ranks' tickets of one index, so a new worker can pick up where a dead one
 * stopped.
 */
#ifndef MPIT_DAEMON_ATTEMPT_H
#define MPIT_DAEMON_ATTEMPT_H

#include "daemon/comm-views.h"

struct attempt {
    uint32_t index;
    struct ticket_terms terms;
};

struct attempt_status {
    uint32_t decision; /* the enum verdict in the leader's ticket; NONE if no leader has one */
    uint32_t result;   /* the greatest of those of the ranks that have acted */
    uint32_t told, acted;
    uint32_t missed;  /* a rank went past the call, or gave up on it */
    uint32_t arrived; /* a rank has entered the call */
    uint32_t near;    /* a rank is at the call, or the one before it */
};

/* Puts the attempt's order, the start of a struct order, in all pages that lack it. */
void attempt_deliver_order(const struct host *host, const struct attempt *attempt,
                           const struct buffer *order, int64_t expires);
/* Tells the members that are on this host, and never one of them twice. */
void attempt_open(const struct host *host, const struct attempt *attempt);
struct attempt_status attempt_status(const struct host *host, const struct attempt *attempt);
void attempt_status_add(struct attempt_status *sum, const struct attempt_status *more);
/* After this on the leader's host, its decision is final. */
void attempt_cancel(const struct host *host, const struct attempt *attempt);

#endif
