/* Sockets between the processes of one user on one host.
 *
 * They are in Linux's abstract namespace, so there is no file to plant or leave behind. Anyone
 * can bind or connect there, so both ends check the other's user id before they say a word.
 * All descriptors are nonblocking and close on exec; failures set errno. All fail with EOVERFLOW
 * in a user namespace that gives other users the same id as ours. */
#ifndef MPIT_NET_LOCAL_H
#define MPIT_NET_LOCAL_H

#include <stdint.h>
#include <sys/types.h>

#include "util/buffer.h"

/* The descriptor on which a new daemon finds the socket that its ranks connect to. */
enum { DAEMON_LISTENER_FD = 3 };
enum { LOCAL_MOST_FDS = 3 };

int local_listen(const char *name);
/* ECONNREFUSED if nobody listens, EACCES if another user does. */
int local_connect(const char *name);
/* Drops another user's connection, with EACCES. */
int local_accept(int listener);
/* Adds the rest of each listening socket's name that starts with prefix, with a NUL after each. */
int local_list(const char *prefix, struct buffer *names);

/* Waits for poll() events until a clock_ns() deadline; ETIMEDOUT after it. */
int local_wait(int socket, short events, int64_t deadline);
/* Sends one byte with up to LOCAL_MOST_FDS descriptors, leaving out any that is -1. */
int local_send_fds(int socket, const int *fds, size_t count, int64_t deadline);
/* Takes one byte without waiting, and the descriptors that came with it; the rest of `fds` is -1.
 * ECONNRESET if the other end has hung up. */
int local_receive_fds(int socket, char *byte, int *fds, size_t count);

#endif
