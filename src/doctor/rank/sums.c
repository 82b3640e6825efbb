#include "doctor/rank/sums.h"

#include <stdio.h>
#include <unistd.h>

#include "util/base.h"
#include "util/text.h"
#include "witness.h"

enum { COUNT = 1024, MOST_RANKS = 2 };

int mpit_sums(const char *stop_file)
{
    static int mine[COUNT], sums[COUNT];
    struct step {
        char additions[24];
        bool stop;
    } own = {0}, all[MOST_RANKS] = {0};
    int rank, ranks;
    MPI_Init(NULL, NULL);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    int64_t deadline = clock_ns() + SUMS_SECONDS * NS_PER_S;
    for (int call = 1; ranks <= MOST_RANKS && !all->stop; call += 2) {
        mine[COUNT - 1] = call;
        text_shorten(own.additions, sizeof own.additions,
                     witness_allreduce(mine, sums, COUNT, MPI_COMM_WORLD));
        if (sums[COUNT - 1] != call * ranks) {
            fputs("MPI_Allreduce gave a wrong sum\n", stderr);
            MPI_Abort(MPI_COMM_WORLD, 1);
        }
        own.stop = clock_ns() > deadline || access(stop_file, F_OK) == 0;
        MPI_Allgather(&own, sizeof own, MPI_BYTE, all, sizeof own, MPI_BYTE, MPI_COMM_WORLD);
        if (rank == 0)
            dprintf(STDOUT_FILENO, SUMS_REPORT "%d %d %s,%s\n", ranks, call, all[0].additions,
                    all[1].additions);
        sleep_ns(2 * NS_PER_MS);
    }
    return MPI_Finalize() != MPI_SUCCESS;
}
