/* The bytes that have crossed the connections which some listening TCP sockets accepted. Counting
 * at the accepting end counts each connection once, in both directions. */
#ifndef MPIT_PROC_SOCKETS_H
#define MPIT_PROC_SOCKETS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct listeners {
    uint32_t count;
    struct socket_address {
        uint8_t host[16]; /* as in IPv6; zero for any */
        uint16_t port;
    } each[32];
};

enum { TCP_LOCAL, TCP_REMOTE, TCP_REACHES }; /* where the other end is */

struct tcp_reading {
    int32_t known;
    struct tcp_totals {
        int64_t connections, bytes, segments;
    } by_reach[TCP_REACHES];
};

/* Those of the calling process that are not in `except`. */
void sockets_find_listeners(struct listeners *found, const struct listeners *except);
/* Of the calling process, from its own descriptors. */
void sockets_read_own(struct tcp_reading *reading, const struct listeners *listeners);

struct socket_owner {
    struct listeners listeners; /* not trusted */
    struct tcp_reading reading;
};

/* Of other processes in this network namespace, through sock_diag, which needs no privilege. */
void sockets_read_others(struct socket_owner *owners, size_t count);

#endif
