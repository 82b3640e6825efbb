/* MPI lets ranks describe one broadcast with different datatypes. An algorithm that cuts the
 * message by its count then cuts it differently on each, and no rank can tell that by itself. So
 * every rank gives such an algorithm bytes. */
#ifndef MPIT_BACKEND_BCAST_BYTES_H
#define MPIT_BACKEND_BCAST_BYTES_H

#include "mpit/backend/comm.h"

/* MPI_Bcast on `target`, which is where the route of `comm` leads. */
int bcast_as_bytes(struct communicator *comm, void *buffer, int count, MPI_Datatype datatype,
                   int root, MPI_Comm target);
/* The same for MPI_Bcast_c, which other ranks may match with MPI_Bcast. */
int bcast_c_as_bytes(struct communicator *comm, void *buffer, MPI_Count count,
                     MPI_Datatype datatype, int root, MPI_Comm target);

#endif
