/* early-bcast DIR: counts on a small broadcast returning at its root before the others have come.
 * MPI does not promise that, but libraries do it, and programs have come to need it. */
#include <mpi.h>
#include <stdio.h>
#include <unistd.h>

int main(int argc, char **argv)
{
    int rank, word = 0;
    char stop[4096];
    snprintf(stop, sizeof stop, "%s/stop", argv[1]);
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    for (int over = 0; !over;) {
        usleep(2000);
        if (rank == 1)
            MPI_Recv(&word, 1, MPI_INT, 0, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
        MPI_Bcast(&word, 1, MPI_INT, 0, MPI_COMM_WORLD);
        if (rank == 0)
            MPI_Send(&word, 1, MPI_INT, 1, 0, MPI_COMM_WORLD);
        for (int i = 0; i < 12; i++) {
            over = access(stop, F_OK) == 0;
            usleep(1000);
            MPI_Allreduce(MPI_IN_PLACE, &over, 1, MPI_INT, MPI_MAX, MPI_COMM_WORLD);
        }
    }
    return MPI_Finalize();
}
