/* sized DIR [WORD...]: until DIR/stop exists, broadcasts and sums a small message (256 bytes) and a
 * large one (32 KiB), and checks every element. As pulse does, rank R adds "SIZE COLLECTIVE SEEN
 * CALL" to DIR/seen.R whenever a witness sees something new. DIR/calls.R has its
 * calls so far.
 *
 *   slow      pauses for 100 ms after each step (otherwise 0.5 ms)
 *   steps=N   stops by itself after N steps
 *   awkward   also makes the other collectives that have a size, in each way that MPI lets ranks
 *             describe one call differently
 *   sums      leaves out the broadcasts
 *   costly    the sums' operation is slow, but only as some algorithms apply it: for small ones, to
 *             the whole message; for large ones, to a part of it or on any rank but the first
 *   moved     with that, the time that an algorithm saves is spent after the call, and more
 *   pairs     works on communicators of two ranks, named "pair", and meets on world after each step
 *   multiple  asks for MPI_THREAD_MULTIPLE */
#include <fcntl.h>
#include <limits.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "idle-sleep.h"
#include "witness.h"

enum { SMALL = 64, LARGE = 8192, MOST_RANKS = 4, ROOM = 64, COST_US = 5000 };

struct message {
    const char *name;
    int count;
    char bcast[ROOM], allreduce[ROOM];
};

static char **words;
static int seen_file;
static MPI_Comm comm;
static MPI_Op sum;
static int rank, size, mine[LARGE * MOST_RANKS], got[LARGE * MOST_RANKS];
static long calls;
static struct {
    int count, applications, elements, was_slow;
} summing;

static bool has(const char *wanted)
{
    char **word = words;
    while (*word && strcmp(*word, wanted) != 0)
        word++;
    return *word != NULL;
}

static void note(const char *name, const char *collective, char last[ROOM], const char *seen)
{
    calls++;
    if (strcmp(last, seen) != 0)
        dprintf(seen_file, "%s %s %s %ld\n", name, collective, seen, calls);
    snprintf(last, ROOM, "%s", seen);
}

/* Every element of `got` from `first` on, for `count`. */
static void expect(int first, int count, int wanted, const char *collective)
{
    for (int i = first; i < first + count; i++) {
        if (got[i] != wanted) {
            fprintf(stderr, "sized: wrong element from %s\n", collective);
            MPI_Abort(MPI_COMM_WORLD, 99);
        }
    }
}

static void fill(int *array, int count, int value)
{
    for (int i = 0; i < count; i++)
        array[i] = value;
}

static void add(void *in, void *in_out, int *count, MPI_Datatype *type)
{
    (void)type;
    for (int i = 0; i < *count; i++)
        ((int *)in_out)[i] += ((const int *)in)[i];
    summing.applications++;
    summing.elements += *count;
    bool whole = *count == summing.count;
    if (has("costly") && (summing.count == SMALL ? whole : !whole || rank)) {
        usleep(COST_US);
        summing.was_slow = true;
    }
}

static void broadcast(struct message *message, int step)
{
    fill(got, message->count, rank ? -1 : step);
    note(message->name, "bcast", message->bcast,
         witness_bcast(got, message->count, MPI_INT, 0, comm));
    expect(0, message->count, step, "MPI_Bcast");
}

static void add_up(struct message *message, int step)
{
    char seen[ROOM];
    fill(mine, message->count, step);
    memset(&summing, 0, sizeof summing);
    summing.count = message->count;
    MPI_Allreduce(mine, got, message->count, MPI_INT, sum, comm);
    expect(0, message->count, size * step, "MPI_Allreduce");
    snprintf(seen, sizeof seen, "%dx%d", summing.applications, summing.elements);
    note(message->name, "allreduce", message->allreduce, seen);
    if (has("moved") && rank == size - 1 && !summing.was_slow)
        usleep(3 * COST_US);
}

/* NOLINTBEGIN(performance-no-int-to-ptr): MPI_IN_PLACE */
/* Odd ranks give one element of a new datatype, whose handle has just meant another size. What MPI
 * ignores on a rank says the other size, or is nothing at all. */
static void be_awkward(int count, int step)
{
    MPI_Datatype whole, none = MPI_DATATYPE_NULL;
    MPI_Type_contiguous(count, MPI_INT, &whole);
    MPI_Type_commit(&whole);
    MPI_Datatype type = rank % 2 ? whole : MPI_INT;
    int n = rank % 2 ? 1 : count, other = SMALL + LARGE - count, root = step % size,
        counts[MOST_RANKS];

    fill(got, count, rank == root ? step : -1);
    MPI_Bcast(got, n, type, root, comm);
    expect(0, count, step, "MPI_Bcast");

    fill(mine, count * size, step);
    fill(got, count * size, -1);
    fill(&got[(size_t)rank * count], count, step);
    if (rank == root)
        MPI_Gather(MPI_IN_PLACE, other, MPI_INT, got, n, type, root, comm);
    else
        MPI_Gather(mine, n, type, NULL, other, none, root, comm);
    expect(0, rank == root ? count * size : 0, step, "MPI_Gather");

    fill(got, count, -1);
    if (rank == root)
        MPI_Scatter(mine, n, type, MPI_IN_PLACE, other, none, root, comm);
    else
        MPI_Scatter(NULL, other, MPI_INT, got, n, type, root, comm);
    expect(0, rank == root ? 0 : count, step, "MPI_Scatter");

    fill(got, count * size, -1);
    fill(&got[(size_t)rank * count], count, step);
    if (step % 2)
        MPI_Allgather(MPI_IN_PLACE, rank % 2 ? other : 0, MPI_INT, got, n, type, comm);
    else
        MPI_Allgather(mine, count, MPI_INT, got, n, type, comm);
    expect(0, count * size, step, "MPI_Allgather");

    fill(got, count * size, -1);
    MPI_Alltoall(mine, n, type, got, count, MPI_INT, comm);
    expect(0, count * size, step, "MPI_Alltoall");

    for (int i = 0; i < size; i++)
        counts[i] = i ? 1 : count;
    MPI_Reduce_scatter(mine, got, counts, MPI_INT, MPI_SUM, comm);
    expect(0, counts[rank], size * step, "MPI_Reduce_scatter");
    MPI_Type_free(&whole);
    calls += 6;
}
/* NOLINTEND(performance-no-int-to-ptr) */

int main(int argc, char **argv)
{
    struct message messages[] = {{.name = "small", .count = SMALL},
                                 {.name = "large", .count = LARGE}};
    char path[PATH_MAX];
    int level;
    words = argv + 1;
    MPI_Init_thread(&argc, &argv, has("multiple") ? MPI_THREAD_MULTIPLE : MPI_THREAD_SINGLE,
                    &level);
    MPI_Comm_rank(comm = MPI_COMM_WORLD, &rank);
    snprintf(path, sizeof path, "%s/seen.%d", argv[1], rank);
    seen_file = creat(path, 0600);
    snprintf(path, sizeof path, "%s/calls.%d", argv[1], rank);
    int calls_file = creat(path, 0600);
    snprintf(path, sizeof path, "%s/stop", argv[1]);
    if (has("pairs")) {
        MPI_Comm_split(MPI_COMM_WORLD, rank / 2, rank, &comm);
        MPI_Comm_set_name(comm, "pair");
    }
    MPI_Comm_rank(comm, &rank);
    MPI_Comm_size(comm, &size);
    MPI_Op_create(add, 1, &sum);

    for (int step = 1, stop = 0; !stop; step++) {
        char last[32];
        snprintf(last, sizeof last, "steps=%d", step);
        for (int i = 0; i < 2; i++) {
            if (!has("sums"))
                broadcast(&messages[i], step % 100000);
            add_up(&messages[i], step % 100000);
            if (has("awkward"))
                be_awkward(messages[i].count, step % 100000);
        }
        stop = access(path, F_OK) == 0 || has(last);
        MPI_Allreduce(MPI_IN_PLACE, &stop, 1, MPI_INT, MPI_LOR,
                      MPI_COMM_WORLD); /* NOLINT(performance-no-int-to-ptr) */
        calls += !has("pairs");
        dprintf(calls_file, "%ld\n", calls);
        lseek(calls_file, 0, SEEK_SET);
        usleep(has("slow") ? 100000 : 500);
    }
    MPI_Finalize();
    return 0;
}
