/* Sockets between the processes of one user on one host.
 *
 * They are in Linux's abstract namespace, so there is no file to plant or leave behind. Anyone
 * can bind or connect there, so both ends check the other's user id before they say a word.
 * All descriptors are nonblocking and close on exec; failures set errno. */
#ifndef MPIT_NET_LOCAL_H
#define MPIT_NET_LOCAL_H

#include <stdint.h>
#include <sys/types.h>

#include "core/buffer.h"

/* The descriptor on which a new daemon finds the socket that its ranks connect to. */
enum { DAEMON_LISTENER_FD = 3 };

int local_listen(const char *name);
/* ECONNREFUSED if nobody listens, EACCES if another user does. */
int local_connect(const char *name);
/* Drops another user's connection, with EACCES. */
int local_accept(int listener);
/* The process at the other end, or -1. */
pid_t local_peer(int socket);
/* Adds the rest of each listening socket's name that starts with prefix, with a NUL after each. */
int local_list(const char *prefix, struct buffer *names);

/* Waits for poll() events until a clock_ns() deadline; ETIMEDOUT after it. */
int local_wait(int socket, short events, int64_t deadline);
int local_send_fd(int socket, int fd);
int local_receive_fd(int socket, int64_t deadline);

#endif
