/* A trial: candidates for one collective take turns on one communicator, and are timed.
 *
 * Once its members have agreed to it, they run it alone. A turn, or batch, is a fixed number of the
 * communicator's blocking collectives, so all know where one ends. There, and at every 64th call
 * within one, they hold a meeting, and all stop if any one's time is up or any one is late. */
#ifndef MPIT_BACKEND_TRIAL_H
#define MPIT_BACKEND_TRIAL_H

#include "mpit/backend/route.h"

#pragma GCC visibility push(hidden)

/* Does all that can fail. NULL if this rank cannot hold a candidate's values, or has no memory. */
struct running_trial *trial_make(const struct communicator *comm, const struct order *order,
                                 uint32_t id);
/* For one that was never started. Takes NULL. */
void trial_free(struct running_trial *trial);

/* All members do each of these at the same call. The last two accept a communicator with no trial;
 * the last leaves the work to its next blocking collective. */
void trial_start(struct communicator *comm, struct running_trial *trial);
void trial_end(struct communicator *comm);
void trial_cancel(struct communicator *comm);

/* In each blocking collective while comm->trial is set: once it is counted, which may end the
 * trial; in place of route_enter(); and after the library's work. */
void trial_advance(struct communicator *comm);
struct route *trial_enter(struct communicator *comm, const struct route_call *call);
void trial_leave(struct communicator *comm);

#pragma GCC visibility pop

#endif
