/* The job of docs/tutorial.md. In each step rank 0 hands out a field, and all ranks work on their
 * part and add up a residual. It makes as many steps as its argument says, or else runs until there
 * is a file named "stop". */
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

enum { CELLS = 1 << 17 };

static double relax(double *field, int from, int to)
{
    double residual = 0;
    for (int i = from + 1; i < to; i++) {
        double change = (field[i - 1] - field[i]) / 2;
        field[i] += change;
        residual += change * change;
    }
    return residual;
}

int main(int argc, char **argv)
{
    static double field[CELLS];
    int rank, ranks;
    long steps = argc > 1 ? strtol(argv[1], NULL, 10) : 0, step = 0;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    for (int i = 0; i < CELLS; i++)
        field[i] = 1 + i % 7;

    double start = MPI_Wtime();
    for (int done = 0; !done;) {
        step++;
        MPI_Bcast(field, CELLS, MPI_DOUBLE, 0, MPI_COMM_WORLD);
        double sums[] = {relax(field, CELLS / ranks * rank, CELLS / ranks * (rank + 1)),
                         rank == 0 && (steps ? step >= steps : unlink("stop") == 0)};
        MPI_Allreduce(MPI_IN_PLACE, sums, 2, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
        done = sums[1] > 0;
    }
    if (rank == 0)
        printf("%ld steps in %.1f s\n", step, MPI_Wtime() - start);
    MPI_Finalize();
    return 0;
}
