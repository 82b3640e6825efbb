/* The process at the other end of a local socket. */
#ifndef MPIT_UTIL_PEER_H
#define MPIT_UTIL_PEER_H

#include <stdint.h>
#include <sys/socket.h>

/* The pid is 0 if the process is outside our PID namespace. It and the uid are -1 on failure. */
struct ucred peer_credentials(int socket);
/* A number that no other process of this host has, in any namespace; 0 if that cannot be told.
 * Before Linux 6.9, only callers in one PID namespace get the same number. */
uint64_t peer_identity(int socket);

#endif
