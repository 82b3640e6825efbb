/* The rank's dealings with the daemon: finding or starting it, and the roll call. */
#ifndef MPIT_BACKEND_HANDSHAKE_H
#define MPIT_BACKEND_HANDSHAKE_H

#include "mpit/backend/rank.h"
#include "net/handshake.h"

#define STRAGGLER_WAIT (NS_PER_S / 2) /* for ranks that had not announced when Init returned */

/* Before MPI_Init: hands self.page to the job's daemon on this host. */
int roll_announce(int page_fd, struct mpit_error *err);
/* After it: learns, without any MPI message, whether every rank has the shim. All ranks that get
 * an answer get the same one. ROLL_UNDECIDED, with err, means that this rank is not watched. */
enum roll_verdict roll_call(struct mpit_error *err);
/* For the wire-up, after a complete roll: whether it has all the job's ranks; whether this is its
 * lowest; having the daemon fill in wiring->own for its place in the tree; and giving it the rest.
 */
bool roll_is_whole_job(void);
bool roll_is_lowest(void);
int roll_ask_for_card(struct wiring *wiring, struct mpit_error *err);
void roll_set_wiring(const struct wiring *wiring);
/* In place of the roll call after MPI_Session_init, which may not wait for other ranks. It makes
 * the verdict ROLL_SESSIONS, unless that is ROLL_PARTIAL already. */
int roll_sign_for_sessions(struct mpit_error *err);
/* The daemon takes in ranks only while one has yet to hang up. These are for holding it open:
 * whether all have announced, and a short wait until they have. */
bool roll_has_everyone(void);
void roll_await_stragglers(void);
/* Tells the daemon that the page is ready, or never will be. The rank keeps no descriptor. */
void roll_hang_up(void);
/* Whether the daemon, which other ranks need, will be killed with this rank's PID namespace. */
bool roll_keeps_daemon_alive(void);
/* The roll itself, once the rank is watched. */
struct roll *roll_shared(void);

#endif
