#include "mpit/backend/bcast-bytes.h"

#include <limits.h>
#include <stdlib.h>

/* A derived datatype may have no gaps and still list its elements out of order. */
static bool lies_as_packed(MPI_Datatype datatype, MPI_Count size)
{
    int integers, addresses, datatypes, combiner;
    MPI_Aint lower, extent;
    PMPI_Type_get_envelope(datatype, &integers, &addresses, &datatypes, &combiner);
    PMPI_Type_get_extent(datatype, &lower, &extent);
    return combiner == MPI_COMBINER_NAMED && extent == size;
}

int bcast_as_bytes(struct communicator *comm, void *buffer, int count, MPI_Datatype datatype,
                   int root, MPI_Comm target)
{
    MPI_Count size = 0;
    if (count < 0 || datatype == MPI_DATATYPE_NULL) /* for the library to complain about */
        return REAL(Bcast)(buffer, count, datatype, root, target);
    PMPI_Type_size_x(datatype, &size);
    if (count && size > INT_MAX / count) {
        comm->slot->unsuited++;
        return REAL(Bcast)(buffer, count, datatype, root, comm->handle);
    }
    int bytes = (int)(count * size), position = 0, status = MPI_SUCCESS;
    if (!bytes || lies_as_packed(datatype, size))
        return REAL(Bcast)(buffer, bytes, MPI_BYTE, root, target);

    char *packed = malloc((size_t)bytes);
    if (!packed)
        return MPI_ERR_NO_MEM;
    if (comm->rank == root)
        status = PMPI_Pack(buffer, count, datatype, packed, bytes, &position, target);
    if (status == MPI_SUCCESS)
        status = REAL(Bcast)(packed, bytes, MPI_BYTE, root, target);
    if (status == MPI_SUCCESS && comm->rank != root)
        status = PMPI_Unpack(packed, bytes, &position, buffer, count, datatype, target);
    free(packed);
    return status;
}

int bcast_c_as_bytes(struct communicator *comm, void *buffer, MPI_Count count,
                     MPI_Datatype datatype, int root, MPI_Comm target)
{
    if (count >= 0 && count <= INT_MAX)
        return bcast_as_bytes(comm, buffer, (int)count, datatype, root, target);
    comm->slot->unsuited++;
    return ((int (*)(void *, MPI_Count, MPI_Datatype, int, MPI_Comm))real[CALL_Bcast_c])(
        buffer, count, datatype, root, comm->handle);
}
