/* Starting a program from inside someone else's process. */
#ifndef MPIT_UTIL_SPAWN_H
#define MPIT_UTIL_SPAWN_H

#include "util/error.h"

/* Starts argv[0] so that the caller gets no SIGCHLD and wait() never sees it, even if the caller is
 * a subreaper or process 1. It gets /dev/null for its standard streams, `fd` as descriptor 3, no
 * other descriptor, default signals, a session of its own and the environment less LD_PRELOAD.
 * Fails with errno set. */
int spawn_detached(char *const argv[], int fd);
/* For one of our programs that was started and never answered: asks it for its version, to hear
 * what the loader has against it, such as a missing library. Sets the error, and returns -1. */
int spawn_explain_silence(const char *path, struct mpit_error *err);

#endif
