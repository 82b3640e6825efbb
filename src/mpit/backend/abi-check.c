#include "mpit/backend/abi-check.h"

#include "launch/rank-environment.h"
#include "mpit/backend/rank.h"

#define FILLER 0xa5

/* NULL if all is well. */
static const char *first_difference(void)
{
    union {
        MPI_Comm handle;
        unsigned char bytes[2 * sizeof(void *)];
    } parent;
    int level = -1, size = 0, undefined = 0, length;
    char name[MPI_MAX_OBJECT_NAME + 256] = "";
    memset(&parent, FILLER, sizeof parent);
    PMPI_Comm_get_parent(&parent.handle);
    if (parent.bytes[sizeof(MPI_Comm)] != FILLER || parent.bytes[sizeof(MPI_Comm) - 1] == FILLER)
        return "the size of a handle";
    if (parent.handle != MPI_COMM_NULL && !launcher_spawned_us())
        return "MPI_COMM_NULL";
    PMPI_Query_thread(&level);
    if (level != MPI_THREAD_SINGLE && level != MPI_THREAD_FUNNELED &&
        level != MPI_THREAD_SERIALIZED && level != MPI_THREAD_MULTIPLE)
        return "the thread levels";
    PMPI_Type_get_name(MPI_INT, name, &length);
    PMPI_Type_size(MPI_INT64_T, &size);
    if (!same(name, "MPI_INT") || size != sizeof(int64_t))
        return "the datatypes";
    PMPI_Group_rank(MPI_GROUP_EMPTY, &undefined);
    return undefined == MPI_UNDEFINED ? NULL : "MPI_UNDEFINED";
}

int abi_check(struct mpit_error *err)
{
    const char *difference = first_difference();
    if (!difference)
        return 0;
    return FAIL(err,
                "%s differs in %s from the MPI that mpit was built with (make install-backend "
                "MPICC=/path/to/its/mpicc builds for it)",
                self.front->library_path, difference);
}
