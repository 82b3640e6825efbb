/* How a daemon on another host is reached, and the shape of the tree that a job's daemons form. */
#ifndef MPIT_NET_ENDPOINT_H
#define MPIT_NET_ENDPOINT_H

#include <netinet/in.h>
#include <stdint.h>

#include "util/error.h"

enum {
    KEY_ROOM = 41, /* a CURVE key as text */
    ENDPOINT_ADDRESSES = 6,
    FAN_OUT = 32, /* node n's children are those from FAN_OUT * n + 1 on; node 0 is the head */
};

/* Nothing on an endpoint is secret. */
struct endpoint {
    char key[KEY_ROOM]; /* empty if the daemon cannot use the network */
    uint16_t port;
    char addresses[ENDPOINT_ADDRESSES][INET6_ADDRSTRLEN];
};

static inline int32_t node_parent(int32_t node)
{
    return (node - 1) / FAN_OUT;
}

static inline int32_t node_children(int32_t node, int32_t nodes)
{
    int64_t rest = nodes - (FAN_OUT * (int64_t)node + 1);
    return rest < 0 ? 0 : rest > FAN_OUT ? FAN_OUT : (int32_t)rest;
}

/* Opens a TCP port as $MPIT_INTERFACE and $MPIT_PORTS allow, puts the port and its addresses on
 * the endpoint, and gives the listening socket. */
int endpoint_listen(struct endpoint *endpoint, struct mpit_error *err);
/* Strikes out the addresses that this host has too, as a container bridge's, unless all are. */
void endpoint_drop_own_addresses(struct endpoint *endpoint);

#endif
