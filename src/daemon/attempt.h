/* One attempt at an agreement on one communicator, from the daemon's side. All its state is in
 * the ranks' tickets of one index, so a new worker can pick up where a dead one stopped. */
#ifndef MPIT_DAEMON_ATTEMPT_H
#define MPIT_DAEMON_ATTEMPT_H

#include "daemon/survey.h"

struct attempt {
    uint32_t index;
    struct ticket_terms terms;
};

struct attempt_status {
    /* OPEN until it is decided; then the decision, or NO_TWIN if ranks had to take it back. */
    enum verdict verdict;
    bool missed;  /* a rank went past the call, or gave up on it */
    bool reached; /* a rank is at the call, or the one before it */
    size_t told, acted;
};

/* Names the call `lead` ahead of the member furthest on, and tells them all. False if one got
 * there too soon to be sure of hearing; the attempt is open all the same. */
bool attempt_open(struct attempt *attempt, const struct circle *circle, uint64_t lead);
struct attempt_status attempt_status(const struct host *host, const struct attempt *attempt);
/* After this, the status is final as to whether the leader committed. */
void attempt_cancel(const struct host *host, const struct attempt *attempt);
/* The newest attempt that has used this index. False if none has. */
bool attempt_recall(const struct host *host, uint32_t index, struct attempt *attempt);

#endif
