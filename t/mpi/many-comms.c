/* many-comms DIR WORD...: programs that need more twins than they can have. See steps.h. Each
 * sums on world until DIR/stop exists.
 *
 *   full N    first makes N communicators
 *   keep N    then makes N communicators, uses four collectives on each, and keeps them all
 *   mixed N   then makes, uses and frees N of them, with the ranks in ever-changing orders and
 *             no two ranks freeing at the same point
 *   crossed   then has the ranks broadcast on two communicators in different orders
 *   synced    then checks that a broadcast waits for a late rank, as it does under coll/sync */
#include "steps.h"

static struct watched world = {.name = "world"}, fresh = {.name = "fresh"};

static void fill_up(long count)
{
    MPI_Comm comm;
    for (long i = 0; i < count; i++)
        MPI_Comm_dup(MPI_COMM_SELF, &comm);
}

static void use(MPI_Comm comm, int value)
{
    int sum = 0, place;
    MPI_Comm_rank(comm, &place);
    int mine = place == 0 ? value : -1;
    MPI_Bcast(&mine, 1, MPI_INT, 0, comm);
    EXPECT(mine == value);
    MPI_Reduce(&mine, &sum, 1, MPI_INT, MPI_SUM, 0, comm);
    EXPECT(place != 0 || sum == size * value);
    MPI_Barrier(comm);
    fresh.comm = comm;
    sum_on(&fresh);
}

static void keep(long count)
{
    MPI_Comm comm = MPI_COMM_NULL;
    for (long i = 0; i < count; i++) {
        MPI_Comm_dup(MPI_COMM_WORLD, &comm);
        use(comm, (int)i);
    }
    struct watched busy = {.name = "busy", .comm = comm};
    for (int i = 0; i < 200; i++)
        sum_on(&busy);
}

static void mixed(long count)
{
    MPI_Comm previous = MPI_COMM_NULL, comm;
    for (long i = 0; i < count; i++) {
        if (previous != MPI_COMM_NULL && rank == i % size)
            MPI_Comm_free(&previous);
        MPI_Comm_split(MPI_COMM_WORLD, 0, (int)((rank * (1 + i / 7 % 2) + i / 3) % size), &comm);
        use(comm, (int)i);
        if (previous != MPI_COMM_NULL)
            MPI_Comm_free(&previous);
        previous = comm;
    }
}

static void crossed(void)
{
    MPI_Comm comms[2];
    for (int i = 0; i < 2; i++) {
        MPI_Comm_dup(MPI_COMM_WORLD, &comms[i]);
        use(comms[i], i);
    }
    for (int turn = 0; turn < 2; turn++) {
        int which = rank == 0 ? turn : 1 - turn, value = rank == 0 ? which : -1;
        MPI_Bcast(&value, 1, MPI_INT, 0, comms[which]);
        EXPECT(value == which);
    }
}

static void synced(void)
{
    char path[PATH_MAX];
    int value = 0;
    MPI_Bcast(&value, 1, MPI_INT, 0, MPI_COMM_WORLD);
    if (rank == 1) {
        usleep(100000);
        append("arrived", "");
    }
    note(&fresh, witness_bcast(&value, 1, MPI_INT, 0, MPI_COMM_WORLD));
    EXPECT(access(in_dir(path, "arrived"), F_OK) == 0);
}

int main(int argc, char **argv)
{
    words = argv + 1;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    world.comm = MPI_COMM_WORLD;
    if (has("full"))
        fill_up(strtol(words[2], NULL, 10));
    while (!sum_on(&world))
        usleep(1000);
    if (has("keep"))
        keep(strtol(words[2], NULL, 10));
    if (has("mixed"))
        mixed(strtol(words[2], NULL, 10));
    if (has("crossed"))
        crossed();
    if (has("synced"))
        synced();
    SAY("done\n");
    MPI_Finalize();
    return 0;
}
