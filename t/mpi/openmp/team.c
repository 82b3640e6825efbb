/* team [NAME]...: each rank prints the size of an OpenMP team, which libgomp settles in its
 * constructor, and the value that each NAME had as the process started. With LATE in the
 * environment, rank 0 then keeps the others waiting in MPI_Barrier for half a second. */
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

int main(int argc, char **argv)
{
    static int numbers[1 << 16];
    char line[4096];
    int threads = 0, rank;
#pragma omp parallel reduction(+ : threads)
    threads++;
    size_t size = (size_t)snprintf(line, sizeof line, "team=%d", threads);
    for (int i = 1; i < argc && size < sizeof line; i++)
        size += (size_t)snprintf(line + size, sizeof line - size, " %s",
                                 getenv(argv[i]) ? getenv(argv[i]) : "-");
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    for (int i = 0; i < 20; i++) /* enough bytes to tell what carried them */
        MPI_Allreduce(MPI_IN_PLACE, numbers, 1 << 16, MPI_INT, MPI_MAX, MPI_COMM_WORLD);
    if (rank == 0 && getenv("LATE"))
        usleep(500000);
    MPI_Barrier(MPI_COMM_WORLD);
    dprintf(STDOUT_FILENO, "%s\n", line); /* in one write, even if the library unbuffers stdout */
    return MPI_Finalize();
}
