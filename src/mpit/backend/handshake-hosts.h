/* The handshake across hosts, held on the key-value store by one host leader from each.
 *
 * Rank 0's host leader root hosts it. It posts that the handshake across hosts is open, and each
 * other host leader that sees this posts its ranks. A host that has posted nothing may give up at
 * any time, since the root host cannot then find the job complete. One that has posted waits for
 * the verdict, twice as long as the root host may take to reach it.
 *
 * The root host posts the verdict. "Complete" also goes down a tree of all ranks as an MPI message,
 * which is safe by then, so the hosts agree however the key-value store fails. They could differ
 * only if a rank stood still, for half of that wait, between learning "complete" and passing it on.
 */
#ifndef MPIT_BACKEND_HANDSHAKE_HOSTS_H
#define MPIT_BACKEND_HANDSHAKE_HOSTS_H

#include <stddef.h>

#include "net/handshake.h"

/* For the root host: whether every rank has the shim. `ranks` are this host's, in ascending order.
 */
bool handshake_hosts_count(const int32_t *ranks, size_t count);
void handshake_hosts_post_verdict(bool complete);

/* For the other host leaders. The verdict is HANDSHAKE_UNDECIDED while none can be read. */
bool handshake_hosts_await_opening(void);
void handshake_hosts_post_ranks(const int32_t *ranks, size_t count);
enum handshake_verdict handshake_hosts_read_verdict(void);

/* For every rank: whether the message has come; and, once the job is known to be complete by any
 * means, sending it on and taking delivery of it. */
bool handshake_hosts_has_message(void);
void handshake_hosts_pass_message(void);

/* In nanoseconds: how long a host that has posted must wait, and the pause between two looks. */
int64_t handshake_hosts_longest(void);
int64_t handshake_hosts_pause(int64_t waited);

#endif
