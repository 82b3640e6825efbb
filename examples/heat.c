/* The first job of `make demo` and docs/tutorial.md: heat spreads through a plate, of which each
 * rank has some rows. It makes as many steps as its argument says, or else 200. */
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>

enum { SIDE = 1024, SWEEPS = 4 };

static double plate[SIDE + 2][SIDE];

static void exchange_edges(int rows, int above, int below)
{
    MPI_Sendrecv(plate[1], SIDE, MPI_DOUBLE, above, 0, plate[rows + 1], SIDE, MPI_DOUBLE, below, 0,
                 MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    MPI_Sendrecv(plate[rows], SIDE, MPI_DOUBLE, below, 0, plate[0], SIDE, MPI_DOUBLE, above, 0,
                 MPI_COMM_WORLD, MPI_STATUS_IGNORE);
}

static double sweep(int rows)
{
    double heat = 0;
    for (int y = 1; y <= rows; y++) {
        for (int x = 1; x < SIDE - 1; x++) {
            plate[y][x] =
                (plate[y][x - 1] + plate[y][x + 1] + plate[y - 1][x] + plate[y + 1][x]) / 4;
            heat += plate[y][x];
        }
    }
    return heat;
}

int main(int argc, char **argv)
{
    int rank, ranks;
    long steps = argc > 1 ? strtol(argv[1], NULL, 10) : 200;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    int rows = SIDE / ranks;
    for (int y = 0; y < rows + 2; y++) {
        for (int x = 0; x < SIDE; x++)
            plate[y][x] = x ? 20 : 100;
    }

    double start = MPI_Wtime(), heat = 0;
    for (long step = 0; step < steps; step++) {
        exchange_edges(rows, rank ? rank - 1 : MPI_PROC_NULL,
                       rank + 1 < ranks ? rank + 1 : MPI_PROC_NULL);
        for (int i = 0; i < SWEEPS; i++)
            heat = sweep(rows);
        MPI_Allreduce(MPI_IN_PLACE, &heat, 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
    }
    if (rank == 0)
        printf("%ld steps in %.1f s; mean temperature %.3f\n", steps, MPI_Wtime() - start,
               heat / (SIDE - 2) / rows / ranks);
    MPI_Finalize();
    return 0;
}
