/* Sees one change through: opens attempts, retries them, and works out the outcome. */
#ifndef MPIT_DAEMON_COORDINATOR_H
#define MPIT_DAEMON_COORDINATOR_H

#include "daemon/attempt.h"
#include "daemon/plan.h"

/* The efforts to have one communicator agree. */
struct target {
    struct attempt attempt;
    enum { TARGET_UNUSED, TARGET_WAITING, TARGET_OPEN } state;
    uint64_t lead;
    int64_t since; /* when it was opened, or may be opened */
};

struct coordinator {
    struct tree *tree;
    struct buffer order;
    struct report change; /* one `change` row, with its settings and landings */
    bool active;
    bool process_wide;     /* it needs one agreement that speaks for the whole job */
    bool one_by_one;       /* a job-wide change, to which each communicator may agree by itself */
    bool threads;          /* ...and must, since other threads are using other communicators */
    bool reached;          /* something has it, if only by the work of an earlier worker */
    bool covered;          /* everything that it concerns has it */
    bool freed;            /* the one communicator that it concerns is gone */
    bool unheard;          /* a host is not answering */
    enum verdict obstacle; /* why the last attempt failed */
    int64_t started, timeout, expires, listed_at;
    uint32_t attempts;
    struct target targets[PAGE_TICKETS];
};

/* Cancels whatever an earlier worker left open. If that leaves the record's last change without
 * an outcome, the coordinator becomes active and settles it. */
void coordinator_init(struct coordinator *coordinator, const struct record *record);
/* Takes over plan->change. `expires` is a clock_ns(). */
void coordinator_start(struct coordinator *coordinator, struct plan *plan, int64_t expires);
/* No commit can follow this. One that came before it still stands. */
void coordinator_withdraw(struct coordinator *coordinator);
/* Call often. Once it is no longer active, `change` has the outcome. */
void coordinator_step(struct coordinator *coordinator);
void coordinator_free(struct coordinator *coordinator);

#endif
