/* The roll call across hosts, held on the board by one speaker from each.
 *
 * Rank 0's speaker chairs it. It posts that the muster is open; each other speaker that sees this
 * posts its ranks, and from then on waits for the chair's verdict. A speaker that never saw it has
 * posted nothing, so the chair cannot find the roll complete. So no two can differ, unless a
 * board that has worked then fails for a minute, or fails the chair both to post and to read. */
#ifndef MPIT_BACKEND_MUSTER_H
#define MPIT_BACKEND_MUSTER_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Whether every rank of the job has the shim. `ranks` are this host's, in ascending order. */
bool muster(const int32_t *ranks, size_t count);

#endif
