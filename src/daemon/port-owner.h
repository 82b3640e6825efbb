/* Finding a process by the port that it listens on. */
#ifndef MPIT_DAEMON_PORT_OWNER_H
#define MPIT_DAEMON_PORT_OWNER_H

/* The folder in /proc of this user's process with that name and TCP port, or -1. */
int port_owner_open(const char *name, int port);

#endif
