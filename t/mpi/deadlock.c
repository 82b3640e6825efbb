/* deadlock DIR SHAPE: a wait that lasts until the job is killed.
 *
 *   ring     each rank waits for a message from the next
 *   missing  the last rank waits for a message, and the rest for it in MPI_Allreduce
 *   early    rank 0 waits in MPI_Allreduce, and the rest sleep outside MPI
 *
 * It first gives a communicator a name that would set a terminal's title and clear its screen. */
#include <mpi.h>
#include <string.h>
#include <unistd.h>

int main(int argc, char **argv)
{
    int rank, size, sum;
    MPI_Comm copy;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    MPI_Comm_dup(MPI_COMM_WORLD, &copy);
    MPI_Comm_set_name(copy, "\033]2;owned\007\033[2J\"\\\n");
    MPI_Barrier(copy);
    while (strcmp(argv[2], "early") == 0 && rank > 0)
        pause();
    if (strcmp(argv[2], "ring") == 0 || rank == size - 1)
        MPI_Recv(NULL, 0, MPI_INT, (rank + 1) % size, 7, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    MPI_Allreduce(&rank, &sum, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
    MPI_Finalize();
    return 0;
}
