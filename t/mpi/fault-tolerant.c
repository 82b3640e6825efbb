/* fault-tolerant DIR die|revoke: a program with ULFM fault tolerance. It sums until DIR/stop
 * exists. Then its last rank is killed, or its first revokes the communicator while the others wait
 * in a sum. Those that are left shrink the communicator, and go on to MPI_Finalize. */
#include <dlfcn.h>
#include <signal.h>

#include "steps.h"

int main(int argc, char **argv)
{
    int (*revoke_comm)(MPI_Comm) = dlsym(RTLD_DEFAULT, "MPIX_Comm_revoke");
    int (*shrink_comm)(MPI_Comm, MPI_Comm *) = dlsym(RTLD_DEFAULT, "MPIX_Comm_shrink");
    words = argv + 1;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    MPI_Comm_set_errhandler(MPI_COMM_WORLD, MPI_ERRORS_RETURN);
    struct watched work = {.name = "work"};
    MPI_Comm_dup(MPI_COMM_WORLD, &work.comm);
    while (!sum_on(&work))
        usleep(1000);

    int left = 1;
    MPI_Comm rest;
    MPI_Barrier(work.comm);
    if (has("die") && rank == size - 1)
        raise(SIGKILL);
    if (has("die") || rank != 0)
        EXPECT(MPI_Allreduce(MPI_IN_PLACE, &left, 1, MPI_INT, MPI_SUM, work.comm) != MPI_SUCCESS);
    revoke_comm(work.comm);
    EXPECT(shrink_comm(work.comm, &rest) == MPI_SUCCESS);
    MPI_Comm_size(rest, &left);
    MPI_Barrier(rest);
    MPI_Finalize();
    SAY("%d ranks finished\n", left);
    return 0;
}
