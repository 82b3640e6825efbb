/* The connecting of hosts: over MPI, each host's daemon learns its place in the tree and its
 * neighbours' endpoints.
 */
#ifndef MPIT_BACKEND_CONNECT_HOSTS_H
#define MPIT_BACKEND_CONNECT_HOSTS_H

/* Collective over the channel. It does nothing in a job on one host. */
void connect_hosts(void);
/* After our last MPI message: the pause that some libraries need before they part across hosts. */
void disconnect_hosts(void);

#endif
