/* A user of a real library. run() gives 40, and finalizes unless STAYS is defined. */
#include <mpi.h>

int run(void)
{
    int started, forty = 40, sum = 0;
    MPI_Initialized(&started);
    if (!started)
        MPI_Init(0, 0);
    MPI_Allreduce(&forty, &sum, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
#ifndef STAYS
    MPI_Finalize();
#endif
    return sum;
}
