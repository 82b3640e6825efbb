/* How the ranks reach one verdict on whether they all have the shim.
 *
 * A host's verdict is one word in its handshake. It changes by compare-and-swap and then never
 * again, so the host's ranks cannot differ, whichever of them stalls or dies. Any of them may make
 * it "partial" once it has waited long enough, so none waits for another without a bound. muster.h
 * says how the hosts come to agree. */
#ifndef MPIT_BACKEND_HANDSHAKE_VERDICT_H
#define MPIT_BACKEND_HANDSHAKE_VERDICT_H

#include "net/handshake.h"
#include "util/error.h"

#define LATE_RANK_WAIT (NS_PER_S / 2) /* for ranks that had not announced when Init returned */

/* Each counts this rank, and returns the verdict, which a counted rank must obey.
 * HANDSHAKE_UNDECIDED, with err, means that the handshake has ranks of another job, and that this
 * one is not to be watched. The second never waits: it makes the verdict HANDSHAKE_SESSIONS, unless
 * there is one already. */
enum handshake_verdict handshake_verdict_reach(struct handshake *handshake, struct mpit_error *err);
enum handshake_verdict handshake_verdict_for_sessions(struct handshake *handshake,
                                                      struct mpit_error *err);

#endif
