/* collectives SECONDS COLLECTIVE:BYTES...: a program that does little but those collectives, once
 * each in a step, on data that it has just written. The bytes are those for one rank.
 *
 * It stops after SECONDS, or once the file $STOP exists, and prints the microseconds that a step
 * took. Meanwhile the file "progress" has its steps and seconds so far. */
#include <fcntl.h>
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { STEPS_BETWEEN_LOOKS = 16, MOST_BYTES = 1 << 22 };

static char mine[MOST_BYTES], theirs[MOST_BYTES];

static void run(const char *what, int ranks, int root)
{
    const char *colon = strchr(what, ':');
    int bytes = colon ? (int)strtol(colon + 1, NULL, 10) : 0;
    if (bytes <= 0 || bytes > MOST_BYTES / ranks)
        MPI_Abort(MPI_COMM_WORLD, 2);
    memset(mine, root, (size_t)bytes);
    if (!strncmp(what, "bcast:", 6))
        MPI_Bcast(mine, bytes, MPI_BYTE, root, MPI_COMM_WORLD);
    else if (!strncmp(what, "allreduce:", 10))
        MPI_Allreduce(mine, theirs, bytes / 8, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
    else if (!strncmp(what, "allgather:", 10))
        MPI_Allgather(mine, bytes, MPI_BYTE, theirs, bytes, MPI_BYTE, MPI_COMM_WORLD);
    else if (!strncmp(what, "alltoall:", 9))
        MPI_Alltoall(mine, bytes, MPI_BYTE, theirs, bytes, MPI_BYTE, MPI_COMM_WORLD);
    else
        MPI_Abort(MPI_COMM_WORLD, 2);
}

int main(int argc, char **argv)
{
    int rank, ranks, steps = 0;
    const char *stop_file = getenv("STOP");
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    if (argc < 3)
        MPI_Abort(MPI_COMM_WORLD, 2);
    int progress = rank ? -1 : creat("progress", 0600);
    MPI_Comm control; /* so that world has nothing but the steps */
    MPI_Comm_dup(MPI_COMM_WORLD, &control);
    double seconds = strtod(argv[1], NULL), began = MPI_Wtime();
    for (int stop = 0; !stop;) {
        for (int i = 0; i < STEPS_BETWEEN_LOOKS; i++, steps++) {
            for (int word = 2; word < argc; word++)
                run(argv[word], ranks, steps % ranks);
        }
        if (!rank) {
            lseek(progress, 0, SEEK_SET);
            dprintf(progress, "%12d %16.6f\n", steps, MPI_Wtime() - began);
            stop = MPI_Wtime() - began > seconds || (stop_file && access(stop_file, F_OK) == 0);
        }
        MPI_Request request;
        MPI_Ibcast(&stop, 1, MPI_INT, 0, control, &request);
        MPI_Wait(&request, MPI_STATUS_IGNORE);
    }
    if (!rank)
        printf("%.2f\n", (MPI_Wtime() - began) / steps * 1e6);
    MPI_Finalize();
    return 0;
}
