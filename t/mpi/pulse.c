/* pulse DIR [WORD...]: the job that most tests watch and change. Until DIR/stop exists, it
 * broadcasts and sums on world and on a communicator named "rows", and checks every element.
 *
 * Whenever a witness sees something new, rank R adds "COMM COLLECTIVE SEEN CALL" to DIR/seen.R,
 * where CALL numbers the blocking collectives on that communicator from 1.
 *
 *   fast      no pause between steps (otherwise 1 ms)
 *   steps=N   stops by itself after N steps
 *   skew      each step, one rank is up to 3 ms late
 *   idle      also makes a communicator, "idle", and never uses it
 *   fresh     also makes, uses and frees one, "fresh", in every step
 *   quiet     leaves world alone: a copy of it, "copy", takes its place
 *   halves    "rows" has every other rank (otherwise all ranks, in reverse)
 *   multiple  asks for MPI_THREAD_MULTIPLE
 *   thread    the same, and once DIR/thread exists, a second thread sums on a communicator of its
 *             own; rank 0 starts it at once, and the others ten steps later */
#include <limits.h>
#include <pthread.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "witness.h"

enum { COUNT = 1024, ROOM = 64 };

struct watched {
    const char *name;
    MPI_Comm comm;
    long calls;
    char bcast[ROOM], allreduce[ROOM];
};

static char **words;
static FILE *seen_file;

static bool has(const char *wanted)
{
    for (char **word = words; *word; word++) {
        if (strcmp(*word, wanted) == 0)
            return true;
    }
    return false;
}

static void note(struct watched *watched, const char *collective, char last[ROOM], const char *seen)
{
    watched->calls++;
    if (strcmp(last, seen) == 0)
        return;
    snprintf(last, ROOM, "%s", seen);
    fprintf(seen_file, "%s %s %s %ld\n", watched->name, collective, seen, watched->calls);
    fflush(seen_file);
}

static void expect(bool right, const char *collective)
{
    if (right)
        return;
    fprintf(stderr, "pulse: wrong element from %s\n", collective);
    MPI_Abort(MPI_COMM_WORLD, 99);
}

/* Returns the flag that the communicator's first rank passed in. */
static int beat(struct watched *watched, int step, int flag)
{
    int data[COUNT], sums[COUNT], rank, size;
    MPI_Comm_rank(watched->comm, &rank);
    MPI_Comm_size(watched->comm, &size);
    for (int i = 0; i < COUNT; i++)
        data[i] = rank ? -1 : i ? step + i : flag;
    note(watched, "bcast", watched->bcast, witness_bcast(data, COUNT, MPI_INT, 0, watched->comm));
    flag = data[0];
    for (int i = 1; i < COUNT; i++)
        expect(data[i] == step + i, "MPI_Bcast");

    for (int i = 0; i < COUNT; i++)
        data[i] = step + i + rank;
    note(watched, "allreduce", watched->allreduce,
         witness_allreduce(data, sums, COUNT, watched->comm));
    for (int i = 0; i < COUNT; i++)
        expect(sums[i] == size * (step + i) + size * (size - 1) / 2, "MPI_Allreduce");
    return flag;
}

static struct watched named(MPI_Comm comm, const char *name)
{
    MPI_Comm_set_name(comm, name);
    return (struct watched){.name = name, .comm = comm};
}

static struct watched copy_of(MPI_Comm parent, const char *name)
{
    MPI_Comm copy;
    MPI_Comm_dup(parent, &copy);
    return named(copy, name);
}

static volatile int stopping;

static void *sum_meanwhile(void *comm)
{
    for (int size, sums[2] = {0}; !sums[1];) {
        MPI_Comm_size(*(MPI_Comm *)comm, &size);
        MPI_Allreduce((int[]){1, stopping}, sums, 2, MPI_INT, MPI_SUM, *(MPI_Comm *)comm);
        expect(sums[0] == size, "the second thread's MPI_Allreduce");
        usleep(300);
    }
    return NULL;
}

/* Gives the steps since DIR/thread was seen, or 0. */
static int start_thread(pthread_t *thread, MPI_Comm *comm, int rank, int since)
{
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/thread", words[0]);
    if (!since && access(path, F_OK) < 0)
        return 0;
    if (since == (rank ? 10 : 0))
        pthread_create(thread, NULL, sum_meanwhile, comm);
    return since + 1;
}

int main(int argc, char **argv)
{
    int rank, size, level, steps = 0;
    char path[PATH_MAX];
    words = argv + 1;
    MPI_Init_thread(&argc, &argv,
                    has("multiple") || has("thread") ? MPI_THREAD_MULTIPLE : MPI_THREAD_SINGLE,
                    &level);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    snprintf(path, sizeof path, "%s/seen.%d", argv[1], rank);
    seen_file = fopen(path, "w");
    snprintf(path, sizeof path, "%s/stop", argv[1]);

    MPI_Comm split;
    MPI_Comm_split(MPI_COMM_WORLD, has("halves") ? rank % 2 : 0, -rank, &split);
    struct watched rows = named(split, "rows"), fresh = {.name = "fresh"};
    struct watched world = has("quiet") ? copy_of(MPI_COMM_WORLD, "copy")
                                        : (struct watched){.name = "world", .comm = MPI_COMM_WORLD};
    if (has("idle"))
        copy_of(MPI_COMM_WORLD, "idle");
    MPI_Comm second = has("thread") ? copy_of(MPI_COMM_WORLD, "second").comm : MPI_COMM_NULL;
    pthread_t thread = 0;
    int since = 0;

    for (int stop = 0; !stop; steps++) {
        char last[32];
        snprintf(last, sizeof last, "steps=%d", steps + 1);
        unsigned dice = (unsigned)steps * 2654435761U >> 8;
        if (has("skew") && (int)dice % size == rank)
            usleep(dice % 3000);
        stop = beat(&world, steps % 100000, rank == 0 && (access(path, F_OK) == 0 || has(last)));
        beat(&rows, steps % 100000, 0);
        if (has("fresh")) {
            fresh.comm = copy_of(world.comm, "fresh").comm;
            beat(&fresh, steps % 100000, 0);
            MPI_Comm_free(&fresh.comm);
        }
        if (has("thread"))
            since = start_thread(&thread, &second, rank, since);
        if (!has("fast"))
            usleep(1000);
    }
    stopping = 1;
    /* A rank that has had fewer than ten steps still owes the others its thread. */
    for (int before = -1; has("thread") && since != before && since <= 10;) {
        before = since;
        since = start_thread(&thread, &second, rank, since);
    }
    if (since)
        pthread_join(thread, NULL);
    if (rank == 0)
        printf("%d steps\n", steps);
    MPI_Finalize();
    return 0;
}
