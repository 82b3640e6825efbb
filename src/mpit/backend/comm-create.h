/* Watching communicators being made and freed, and giving each an id that all its members share. */
#ifndef MPIT_BACKEND_COMM_CREATE_H
#define MPIT_BACKEND_COMM_CREATE_H

#include "mpit/backend/comm.h"
#include "mpit/backend/visit.h"

#pragma GCC visibility push(hidden)

/* Registers world, self and the parent of a spawned job. */
void comm_create_predefined(void);

/* Around any call in which the library may make a communicator. `parent` may be MPI_COMM_NULL. */
struct visit comm_create_begin(enum call_id call, MPI_Comm parent);
/* One of these ends it, by the call's class in calls.txt. `made` is NULL if the call failed. */
void comm_create_end_derive(struct visit visit, MPI_Comm parent, const MPI_Comm *made);
void comm_create_end_gather(struct visit visit, MPI_Comm parent, const MPI_Comm *made);
void comm_create_end_idup(struct visit visit, MPI_Comm parent, const MPI_Comm *made,
                          MPI_Request *request);
void comm_create_end(struct visit visit);

#pragma GCC visibility pop

#endif
