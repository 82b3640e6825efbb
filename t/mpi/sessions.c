/* sessions DIR [WORD]: sums on a communicator made from an MPI-4 session. See steps.h.
 *
 *   init-first  calls MPI_Init before the session begins
 *   init-later  calls it after
 *   again       first opens and closes another session */
#include <dlfcn.h>

#include "steps.h"

/* Looked up, so that this builds with an MPI-3 library too. Any ABI's handles are all one size. */
#define MPI4(name, ...) ((int (*)(__VA_ARGS__))dlsym(RTLD_DEFAULT, #name))
typedef MPI_Comm session_handle;

static session_handle begin(void)
{
    session_handle session;
    EXPECT(MPI4(MPI_Session_init, MPI_Info, MPI_Errhandler,
                session_handle *)(MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL, &session) == MPI_SUCCESS);
    return session;
}

static void end(session_handle session)
{
    EXPECT(MPI4(MPI_Session_finalize, session_handle *)(&session) == MPI_SUCCESS);
}

int main(int argc, char **argv)
{
    struct watched all = {.name = "all"};
    MPI_Group group;
    long steps = 1;
    words = argv + 1;
    if (has("again"))
        end(begin());
    if (has("init-first"))
        MPI_Init(&argc, &argv);
    session_handle session = begin();
    if (has("init-later"))
        MPI_Init(&argc, &argv);

    MPI4(MPI_Group_from_session_pset, session_handle, const char *, MPI_Group *)
    (session, "mpi://WORLD", &group);
    MPI4(MPI_Comm_create_from_group, MPI_Group, const char *, MPI_Info, MPI_Errhandler, MPI_Comm *)
    (group, "all", MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL, &all.comm);
    MPI_Group_free(&group);
    MPI_Comm_rank(all.comm, &rank);
    MPI_Comm_size(all.comm, &size);
    for (; !sum_on(&all); steps++)
        usleep(1000);
    record_steps(steps);
    SAY("%d ranks\n", size);
    MPI_Comm_free(&all.comm);
    end(session);
    if (has("init-first") || has("init-later"))
        MPI_Finalize();
    return 0;
}
