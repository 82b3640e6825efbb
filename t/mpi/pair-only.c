/* pair-only DIR: until DIR/stop exists, the first two ranks broadcast between themselves, and no
 * communicator of all ranks is used. Those two write what their witness sees, as pulse does. */
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "witness.h"

int main(int argc, char **argv)
{
    int rank;
    char name[32], last[64] = "";
    MPI_Comm pair;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_split(MPI_COMM_WORLD, rank / 2, rank, &pair);
    snprintf(name, sizeof name, "seen.%d", rank);
    FILE *file = chdir(argv[1]) == 0 ? fopen(name, "w") : NULL;
    for (int stop = !file; !stop; usleep(1000)) {
        stop = access("stop", F_OK) == 0;
        const char *seen = witness_bcast(&stop, 1, MPI_INT, 0, pair);
        if (strcmp(seen, last) != 0) {
            snprintf(last, sizeof last, "%s", seen);
            fprintf(file, "pair bcast %s\n", seen);
            fflush(file);
        }
    }
    MPI_Finalize();
    return 0;
}
