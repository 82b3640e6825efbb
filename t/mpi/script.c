/* script [DIR] ACT: short jobs that do one known thing.
 *
 *   count    a fixed set of calls, whose counts and bytes the tests know
 *   stuck    rank 0 waits in MPI_Recv, and the rest outside MPI, until DIR/stop exists
 *   abort    MPI_Abort with status 7
 *   exit     returns 5 after MPI_Finalize */
#include <limits.h>
#include <mpi.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

static int rank, size;

static void count(void)
{
    static double out[64], in[64];
    int next = (rank + 1) % size, previous = (rank + size - 1) % size, found = 0;
    MPI_Request requests[2];
    MPI_Comm ring;
    MPI_Comm_dup(MPI_COMM_WORLD, &ring);
    MPI_Comm_set_name(ring, "ring \033[31m'; DROP TABLE comms; --\xff");
    for (int i = 0; i < 10; i++) {
        MPI_Irecv(in, 3, MPI_DOUBLE, previous, 0, ring, &requests[0]);
        MPI_Isend(out, 3, MPI_DOUBLE, next, 0, ring, &requests[1]);
        MPI_Waitall(2, requests, (MPI_Status[2]){0});
    }
    MPI_Iprobe(previous, 5, ring, &found, MPI_STATUS_IGNORE);
    MPI_Comm_free(&ring);

    /* The library gives the second type the handle of the first. */
    for (int length = 2; length <= 4; length += 2) {
        MPI_Datatype type;
        MPI_Type_contiguous(length, MPI_DOUBLE, &type);
        MPI_Type_commit(&type);
        MPI_Bcast(out, 5, type, 0, MPI_COMM_WORLD);
        MPI_Type_free(&type);
    }

    /* Arguments that MPI ignores are rubbish here, and must not be looked at. */
    void *in_place = MPI_IN_PLACE; /* NOLINT(performance-no-int-to-ptr) */
    MPI_Allreduce(in_place, in, 4, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
    MPI_Allgather(in_place, 99, MPI_DATATYPE_NULL, in, 2, MPI_DOUBLE, MPI_COMM_WORLD);
    if (rank == 0)
        MPI_Gatherv(in_place, 99, MPI_DATATYPE_NULL, in, (int[]){1, 1, 1, 1}, (int[]){0, 1, 2, 3},
                    MPI_DOUBLE, 0, MPI_COMM_WORLD);
    else
        MPI_Gatherv(out, 1, MPI_DOUBLE, NULL, NULL, NULL, MPI_DATATYPE_NULL, 0, MPI_COMM_WORLD);
    MPI_Ibarrier(MPI_COMM_WORLD, &requests[0]);
    MPI_Wait(&requests[0], MPI_STATUS_IGNORE);
}

static void stuck(const char *folder)
{
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/stop", folder);
    while (rank && access(path, F_OK) != 0)
        usleep(5000);
    if (rank == 0)
        MPI_Recv(NULL, 0, MPI_INT, 1, 42, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    else if (rank == 1)
        MPI_Send(NULL, 0, MPI_INT, 0, 42, MPI_COMM_WORLD);
}

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    const char *act = strchr(argv[1], '/') ? argv[2] : argv[1];
    if (strcmp(act, "count") == 0)
        count();
    if (strcmp(act, "stuck") == 0)
        stuck(argv[1]);
    if (strcmp(act, "abort") == 0) {
        MPI_Barrier(MPI_COMM_WORLD);
        if (rank == 0)
            MPI_Abort(MPI_COMM_WORLD, 7);
        MPI_Barrier(MPI_COMM_WORLD);
    }
    if (rank == 0)
        printf("%s done\n", act);
    MPI_Finalize();
    return strcmp(act, "exit") == 0 ? 5 : 0;
}
