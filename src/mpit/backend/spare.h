/* The twins of freed communicators, kept for the next one of the same ranks. A program that keeps
 * making and freeing communicators then makes its twins only once.
 *
 * A twin has one owner at a time. Shared by two that are alive, it would mix up their data in a
 * program whose ranks broadcast on them in different orders, which libraries let pass. */
#ifndef MPIT_BACKEND_SPARE_H
#define MPIT_BACKEND_SPARE_H

#include "mpit/backend/comm.h"

#pragma GCC visibility push(hidden)

/* Takes over a list of routes with twins, from a communicator that has been freed. Returns a list
 * that the caller must free, or NULL. */
struct route *spare_keep(const struct communicator *comm, struct route *routes);
/* Collective. If all members have kept the same list, it becomes comm->unused; one that they do not
 * share goes to `rejected`. The same reduction carries a vote: the result is whether `wish` is true
 * on them all. */
bool spare_adopt(struct communicator *comm, bool wish, struct route **rejected);
/* For the rank's end. NULL once none is left. */
struct route *spare_take_any(void);

#pragma GCC visibility pop

#endif
