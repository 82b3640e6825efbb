/* nonstop DIR bcast|allreduce [multiple]: until DIR/stop exists, calls that collective without a
 * pause on world and on "rows", which is all ranks but the first, and checks every element. Now and
 * then one rank is late.
 *
 * After each call, the communicator's first rank collects what every rank's witness saw. When that
 * is new, it adds "CALL SEEN,SEEN,..." to DIR/seen.COMM. These are the odd blocking collectives. */
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "idle-sleep.h"
#include "witness.h"

enum { COUNT = 64, ROOM = 32, MOST_RANKS = 8 };

struct watched {
    MPI_Comm comm;
    FILE *file;
    long calls;
    char last[MOST_RANKS][ROOM];
};

static void beat(struct watched *watched, int step, int sums)
{
    int data[COUNT], result[COUNT], rank, size;
    char mine[ROOM] = "", all[MOST_RANKS][ROOM] = {""};
    MPI_Comm_rank(watched->comm, &rank);
    MPI_Comm_size(watched->comm, &size);
    for (int i = 0; i < COUNT; i++)
        data[i] = result[i] = step + i + rank;
    snprintf(mine, ROOM, "%s",
             sums ? witness_allreduce(data, result, COUNT, watched->comm)
                  : witness_bcast(result, COUNT, MPI_INT, 0, watched->comm));
    for (int i = 0; i < COUNT; i++) {
        if (result[i] != (sums ? size * (step + i) + size * (size - 1) / 2 : step + i)) {
            fprintf(stderr, "nonstop: wrong element\n");
            MPI_Abort(MPI_COMM_WORLD, 99);
        }
    }
    MPI_Gather(mine, ROOM, MPI_CHAR, all, ROOM, MPI_CHAR, 0, watched->comm);
    watched->calls += 2;
    if (rank || memcmp(all, watched->last, sizeof all) == 0)
        return;
    memcpy(watched->last, all, sizeof all);
    fprintf(watched->file, "%ld", watched->calls - 1);
    for (int i = 0; i < size; i++)
        fprintf(watched->file, "%c%s", i ? ',' : ' ', all[i]);
    fprintf(watched->file, "\n");
    fflush(watched->file);
}

int main(int argc, char **argv)
{
    int rank, size, stop = 0, sums = strcmp(argv[2], "allreduce") == 0;
    struct watched world = {.comm = MPI_COMM_WORLD}, rows = {0};
    int level, multiple = argc > 3 && strcmp(argv[3], "multiple") == 0;
    MPI_Init_thread(&argc, &argv, multiple ? MPI_THREAD_MULTIPLE : MPI_THREAD_SINGLE, &level);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    if (size > MOST_RANKS || chdir(argv[1]) < 0)
        MPI_Abort(MPI_COMM_WORLD, 2);
    MPI_Comm_split(MPI_COMM_WORLD, rank ? 0 : MPI_UNDEFINED, rank, &rows.comm);
    if (rank)
        MPI_Comm_set_name(rows.comm, "rows");
    if (rank < 2)
        (rank ? &rows : &world)->file = fopen(rank ? "seen.rows" : "seen.world", "w");

    for (unsigned step = 0; !stop; step++) {
        unsigned dice = step * 2654435761U >> 8;
        if (dice % 61 == (unsigned)rank)
            usleep(dice % 3000);
        beat(&world, (int)(step % 100000), sums);
        if (rank)
            beat(&rows, (int)(step % 100000), sums);
        if (step % 64)
            continue;
        stop = !rank && access("stop", F_OK) == 0;
        for (int to = 1; !rank && to < size; to++)
            MPI_Send(&stop, 1, MPI_INT, to, 0, MPI_COMM_WORLD);
        if (rank)
            MPI_Recv(&stop, 1, MPI_INT, 0, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    }
    MPI_Finalize();
    return 0;
}
