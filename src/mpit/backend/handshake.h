/* The rank's dealings with the daemon: finding or starting it, and the handshake. */
#ifndef MPIT_BACKEND_HANDSHAKE_H
#define MPIT_BACKEND_HANDSHAKE_H

#include "mpit/backend/rank.h"
#include "net/handshake.h"

/* Before MPI_Init: hands self.page to the job's daemon on this host. */
int handshake_announce(int page_fd, struct mpit_error *err);
/* For a process that has turned out to be a job by itself: moves to a daemon of its own. */
int handshake_announce_alone(int page_fd, struct mpit_error *err);
/* After MPI_Init: learns, without any MPI message, whether every rank has the shim. All ranks that
 * get an answer get the same one. HANDSHAKE_UNDECIDED, with err, means that this rank is not
 * watched.
 */
enum handshake_verdict handshake_run(struct mpit_error *err);
/* For the connecting of hosts, after a complete handshake: whether it has all the job's ranks;
 * whether this is its lowest; having the daemon fill in place in the tree->own for its place in the
 * tree; and giving it the rest.
 */
bool handshake_is_whole_job(void);
bool handshake_is_lowest(void);
int handshake_ask_for_endpoint(struct tree_place *tree_place, struct mpit_error *err);
void handshake_set_tree_place(const struct tree_place *tree_place);
/* In place of the handshake after MPI_Session_init, which may not wait for other ranks. It makes
 * the verdict HANDSHAKE_SESSIONS, unless that is HANDSHAKE_PARTIAL already. */
int handshake_sign_for_sessions(struct mpit_error *err);
/* The daemon takes in ranks only while one has yet to hang up. These are for holding it open:
 * whether all have announced, and a short wait until they have. */
bool handshake_has_everyone(void);
void handshake_await_late_ranks(void);
/* Tells the daemon that the page is ready, or never will be. The rank keeps no descriptor. */
void handshake_hang_up(void);
/* Whether the daemon, which other ranks need, will be killed with this rank's PID namespace. */
bool handshake_keeps_daemon_alive(void);
/* The handshake itself, once the rank is watched. */
struct handshake *handshake_shared(void);

#endif
