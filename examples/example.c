/* A small MPI job to try mpit on. It knows nothing of mpit, and says whenever it sees the library
 * use another algorithm. It runs for a minute, or until the file named as its argument exists. */
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "witness.h"

enum { COUNT = 1024, ROOM = 64 };

static void report(char last[ROOM], const char *now, const char *what, long step)
{
    if (strcmp(last, now) == 0 || strcmp(now, "unseen") == 0)
        return;
    printf("[job] step %ld: %s %s\n", step, what, now);
    fflush(stdout);
    snprintf(last, ROOM, "%s", now);
}

int main(int argc, char **argv)
{
    static int data[COUNT], sums[COUNT];
    char last[3][ROOM] = {""};
    int rank, size;
    MPI_Comm solver;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    MPI_Comm_dup(MPI_COMM_WORLD, &solver);
    MPI_Comm_set_name(solver, "solver");

    double start = MPI_Wtime();
    for (long step = 0; !data[0]; step++) {
        data[0] = MPI_Wtime() - start > 60 || (argc > 1 && access(argv[1], F_OK) == 0);
        const char *seen = witness_bcast(data, COUNT, MPI_INT, 0, MPI_COMM_WORLD);
        if (rank == size - 1)
            report(last[0], seen, "MPI_Bcast on world runs", step);
        seen = witness_bcast(data, COUNT, MPI_INT, 0, solver);
        if (rank == size - 1)
            report(last[1], seen, "MPI_Bcast on solver runs", step);
        seen = witness_allreduce(data, sums, COUNT, MPI_COMM_WORLD);
        if (rank == size - 1)
            report(last[2], seen, "MPI_Allreduce on world has the last rank add (times x elements)",
                   step);
        usleep(2000);
    }
    MPI_Comm_free(&solver);
    MPI_Finalize();
    return 0;
}
