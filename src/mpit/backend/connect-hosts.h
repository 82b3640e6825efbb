/* The wire-up: over MPI, each host's daemon learns its place in the tree and its neighbours' cards.
 */
#ifndef MPIT_BACKEND_CONNECT_HOSTS_H
#define MPIT_BACKEND_CONNECT_HOSTS_H

/* Collective over the channel. It does nothing in a job on one host. */
void wire_up(void);
/* After our last MPI message: the pause that some libraries need before they part across hosts. */
void wire_down(void);

#endif
