/* The commands connected to the control socket. None of them can make the worker wait. */
#ifndef MPIT_DAEMON_CLIENTS_H
#define MPIT_DAEMON_CLIENTS_H

#include "net/control.h"

enum { MOST_CLIENTS = 64 }; /* more wait in the socket's queue */

struct client {
    enum { CLIENT_NONE, CLIENT_ASKING, CLIENT_WAITING, CLIENT_READING } state;
    int socket;
    int64_t since; /* when it came to that state */
    struct transfer transfer;
    struct report request; /* while it waits: has a `request` row */
};

struct clients {
    int listener;
    struct client each[MOST_CLIENTS];
};

/* Sleeps until something arrives or `deadline`, a clock_ns(), and moves every transfer along. */
void clients_serve(struct clients *clients, int64_t deadline);
void client_reply(struct client *client, const struct report *reply);

#endif
