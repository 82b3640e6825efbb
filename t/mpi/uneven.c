/* uneven MODE SECONDS [HOST]: steps of work, with a fault that is planted or only seems to be.
 * Work is sleep, so that a busy machine does not change it. It prints the time of a step.
 *   even         nothing is wrong
 *   imbalance    the last rank has twice the work
 *   slow-host    the ranks on HOST have
 *   start-up     rank 0 reads its input for half of the time, while the others wait
 *   coordinator  rank 0 only hands out work
 *   small-io     each step writes a file, 8 bytes at a time
 *   large-io     it writes the same bytes at once */
#include <mpi.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "idle-sleep.h"

enum { STEP_US = 20000, PIECES = 10000 };

static int rank, size;

static void hand_out_work(void)
{
    int task = 0;
    for (int worker = 1; !rank && worker < size; worker++)
        MPI_Send(&task, 1, MPI_INT, worker, 0, MPI_COMM_WORLD);
    for (int worker = 1; !rank && worker < size; worker++)
        MPI_Recv(&task, 1, MPI_INT, MPI_ANY_SOURCE, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    if (!rank)
        return;
    MPI_Recv(&task, 1, MPI_INT, 0, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    usleep(STEP_US);
    MPI_Send(&task, 1, MPI_INT, 0, 0, MPI_COMM_WORLD);
}

static void write_results(MPI_File file, int calls)
{
    static double results[PIECES];
    for (int i = 0; i < calls; i++)
        MPI_File_write_at(file, 8 * (MPI_Offset)(rank * PIECES + i), results + i, PIECES / calls,
                          MPI_DOUBLE, MPI_STATUS_IGNORE);
}

int main(int argc, char **argv)
{
    char host[256] = "";
    MPI_File file;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    gethostname(host, sizeof host - 1);
    const char *mode = argv[1];
    double seconds = strtod(argv[2], NULL);
    int writes = !strcmp(mode, "small-io") ? PIECES : !strcmp(mode, "large-io"), steps = 0;
    int is_slow = (!strcmp(mode, "imbalance") && rank == size - 1) ||
                  (!strcmp(mode, "slow-host") && !strcmp(host, argv[3]));
    if (!strcmp(mode, "start-up")) {
        seconds /= 2;
        usleep(rank ? 0 : (unsigned)(seconds * 1e6));
        MPI_Barrier(MPI_COMM_WORLD);
    }
    if (writes)
        MPI_File_open(MPI_COMM_WORLD, "results",
                      MPI_MODE_CREATE | MPI_MODE_WRONLY | MPI_MODE_DELETE_ON_CLOSE, MPI_INFO_NULL,
                      &file);
    double start = MPI_Wtime();
    for (double spent = 0; spent < seconds; steps++) {
        if (!strcmp(mode, "coordinator"))
            hand_out_work();
        else
            usleep(is_slow ? 2 * STEP_US : STEP_US);
        if (writes)
            write_results(file, writes);
        spent = MPI_Wtime() - start;
        MPI_Allreduce(MPI_IN_PLACE, &spent, 1, MPI_DOUBLE, MPI_MAX, MPI_COMM_WORLD);
    }
    if (!rank)
        printf("%d ranks, %.0f us/step\n", size, steps ? 1e6 * (MPI_Wtime() - start) / steps : 0);
    if (writes)
        MPI_File_close(&file);
    MPI_Finalize();
    return 0;
}
