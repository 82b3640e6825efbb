/* The bytes that this rank sends to each rank of world. */
#ifndef MPIT_BACKEND_PEERS_H
#define MPIT_BACKEND_PEERS_H

#include "mpit/backend/comm.h"

#pragma GCC visibility push(hidden)

/* All of these are for a call that the library has accepted. */

/* The destination's entry in the page, or NO_PEER if it is no rank of our world. */
int32_t peer_find(struct communicator *comm, int destination);
void peer_add(int32_t peer, uint64_t bytes);

/* A persistent send counts each time that it is started. */
void peer_note_request(MPI_Request request, int32_t peer, uint64_t bytes);
void peer_start_requests(int count, const MPI_Request *requests);
/* Before the library frees it. */
void peer_forget_request(MPI_Request request);
extern bool has_persistent_sends;

#pragma GCC visibility pop

#endif
