/* While a twin is made, variables hold values that no other new communicator may pick up. This
 * keeps the program's threads from making communicators for that time. */
#ifndef MPIT_BACKEND_CREATION_LOCK_H
#define MPIT_BACKEND_CREATION_LOCK_H

#include "mpit/backend/thread-stats.h"

#pragma GCC visibility push(hidden)

/* Fails if one is being made now. Otherwise later ones wait for creation_resume(). */
bool creation_suspend(void);
void creation_resume(void);

/* Around each call in which the library may make one. MPI_Comm_idup ends with its request. */
void creation_begin(void);
void creation_end(void);
void creation_end_with(MPI_Request request);

/* While there are such requests, these go around each call that may complete one. */
extern _Atomic int idups_pending;
COLD void creation_before_wait(int count, MPI_Request *requests);
COLD void creation_after_wait(void);

#pragma GCC visibility pop

#endif
