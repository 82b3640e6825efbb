/* The roll call across hosts, held on the board by one speaker from each.
 *
 * Rank 0's speaker chairs it. It posts that the muster is open, and each other speaker that sees
 * this posts its ranks. A host that has posted nothing may give up at any time, since the chair
 * cannot then find the job complete. One that has posted waits for the verdict, twice as long as
 * the chair may take to reach it.
 *
 * The chair posts the verdict. "Complete" also goes down a tree of all ranks as an MPI message,
 * which is safe by then, so the hosts agree however the board fails. They could differ only if a
 * rank stood still, for half of that wait, between learning "complete" and passing it on. */
#ifndef MPIT_BACKEND_HANDSHAKE_HOSTS_H
#define MPIT_BACKEND_HANDSHAKE_HOSTS_H

#include <stddef.h>

#include "net/handshake.h"

/* For the chair: whether every rank has the shim. `ranks` are this host's, in ascending order. */
bool muster_count(const int32_t *ranks, size_t count);
void muster_post_verdict(bool complete);

/* For the other speakers. The verdict is ROLL_UNDECIDED while none can be read. */
bool muster_await_opening(void);
void muster_post_ranks(const int32_t *ranks, size_t count);
enum roll_verdict muster_read_verdict(void);

/* For every rank: whether the message has come; and, once the job is known to be complete by any
 * means, sending it on and taking delivery of it. */
bool muster_has_message(void);
void muster_pass_message(void);

/* In nanoseconds: how long a host that has posted must wait, and the pause between two looks. */
int64_t muster_longest(void);
int64_t muster_pause(int64_t waited);

#endif
