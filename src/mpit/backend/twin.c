#include "mpit/backend/twin.h"

#include "mpit/backend/birth.h"

static bool everywhere(MPI_Comm handle, bool here)
{
    int all = here;
    return REAL(Allreduce)(MPI_IN_PLACE, &all, 1, MPI_INT, MPI_MIN, handle) == MPI_SUCCESS && all;
}

/* MPI_Comm_dup would run the program's attribute callbacks. MPI_Comm_create does not, but takes
 * no info, so a twin that needs info is a duplicate of what it made. */
MPI_Comm twin_make(MPI_Comm handle, struct holds *holds, bool have_memory)
{
    const struct mpit_plugin *ops = self.plugin.ops;
    MPI_Comm copy = MPI_COMM_NULL, twin = MPI_COMM_NULL;
    MPI_Errhandler theirs;
    MPI_Group group;
    MPI_Info info;
    PMPI_Comm_get_errhandler(handle, &theirs);
    PMPI_Comm_set_errhandler(handle, MPI_ERRORS_RETURN);
    PMPI_Comm_group(handle, &group);
    PMPI_Info_create(&info);
    if (ops->twin_info_key)
        PMPI_Info_set(info, ops->twin_info_key, ops->twin_info_value);

    bool copied = REAL(Comm_create)(handle, group, &copy) == MPI_SUCCESS, made = false;
    if (everywhere(handle, copied && have_memory)) {
        holds_exchange(holds);
        made = REAL(Comm_dup_with_info)(copy, info, &twin) == MPI_SUCCESS;
        holds_exchange(holds);
    }
    bool usable = everywhere(handle, made);
    if (made && !usable)
        REAL(Comm_free)(&twin);
    if (copied)
        REAL(Comm_free)(&copy);

    PMPI_Info_free(&info);
    PMPI_Group_free(&group);
    PMPI_Comm_set_errhandler(handle, theirs);
    PMPI_Errhandler_free(&theirs);
    return usable ? twin : MPI_COMM_NULL;
}

/* No rank suspends births until all have arrived,
 * since another's thread may need one to get here at all. */
bool twin_suspend_births(const struct communicator *comm)
{
    bool threads = self.thread_level == MPI_THREAD_MULTIPLE;
    for (uint64_t turn = 0; turn < (threads ? 8 : 1); turn++) {
        if (turn)
            sleep_ns((int64_t)(hash_mix(comm->id, turn) % (50000U << turn)));
        if (threads)
            everywhere(comm->handle, true);
        bool here = birth_suspend();
        if (everywhere(comm->handle, here))
            return true;
        if (here)
            birth_resume();
    }
    return false;
}
