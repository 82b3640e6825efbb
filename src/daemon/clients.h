/* The commands connected to the control socket, or from other hosts through the overlay.
 * None of them can make the worker wait. */
#ifndef MPIT_DAEMON_CLIENTS_H
#define MPIT_DAEMON_CLIENTS_H

#include "daemon/tree.h"
#include "model/request.h"
#include "net/control.h"

enum { MOST_CLIENTS = 64 }; /* more wait in the socket's queue */

struct client {
    enum { CLIENT_NONE, CLIENT_ASKING, CLIENT_WAITING, CLIENT_READING } state;
    int socket;
    struct connection connection; /* in place of the socket, for a command on another host */
    int64_t heard;                /* when that last said that it was still there */
    int64_t since;                /* when it came to that state */
    struct transfer transfer;
    struct request request; /* while it waits */
    struct report owner;    /* of the request's text and rows */
};

struct clients {
    int listeners[2]; /* under each of the control socket's names, or -1 */
    struct tree *tree;
    struct client each[MOST_CLIENTS];
};

void clients_init(struct clients *clients, struct tree *tree);
/* Sleeps until something arrives or `deadline`, a clock_ns(), and moves every transfer along. */
void clients_serve(struct clients *clients, int64_t deadline);
void client_reply(struct clients *clients, struct client *client, const struct report *reply);

#endif
