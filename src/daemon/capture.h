/* Reading the stacks of this host's ranks, in processes of their own. A rank is never stopped for
 * longer than those live, whatever happens to the worker. */
#ifndef MPIT_DAEMON_CAPTURE_H
#define MPIT_DAEMON_CAPTURE_H

#include "daemon/host.h"
#include "util/buffer.h"

/* Start it zeroed. */
struct capture {
    pid_t pid; /* 0 unless one is under way */
    int output;
};

void capture_start(struct capture *capture, const struct host *host);
/* False while it is under way. Otherwise it adds lines that each start with a member's index and a
 * tab: "call" and the MPI function that it was in, "note" and why its stack was not read, and those
 * of lib/mpit/unwind (symbols/snapshot.h). */
bool capture_finish(struct capture *capture, struct buffer *lines);

/* The thread that is in MPI, or else the first that has ever been. NULL if none has. */
const struct thread_state *member_thread(const struct member *member);

#endif
