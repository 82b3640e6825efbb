/* Making a twin: a copy of a communicator that has picked up other values of some variables.
 * All members come to each of these in the same collective, and get the same answer. */
#ifndef MPIT_BACKEND_TWIN_H
#define MPIT_BACKEND_TWIN_H

#include "mpit/backend/comm.h"
#include "mpit/backend/layer.h"

#pragma GCC visibility push(hidden)

/* If true, the caller owes a birth_resume(). */
bool twin_suspend_births(const struct communicator *comm);
/* Births are suspended. MPI_COMM_NULL if the library will not, or any member lacks memory. */
MPI_Comm twin_make(MPI_Comm handle, struct holds *holds, bool have_memory);

#pragma GCC visibility pop

#endif
