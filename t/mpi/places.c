/* places DIR STEPS [LIBRARY...]: calls MPI from known lines, here and in the function `step` of
 * each library that it opens. It then waits outside MPI until DIR/stop exists. */
#include <dlfcn.h>
#include <mpi.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#define BOTH_WAYS(call) (call, call)

static int rank, size, steps;
static char message[1 << 16], received[1 << 16];

static inline __attribute__((always_inline)) void meet(void)
{
    MPI_Barrier(MPI_COMM_WORLD); /* at: inlined */
}

/* In `backwards`, the next rank is world's previous one. */
static __attribute__((noinline)) int exchange(MPI_Comm backwards)
{
    MPI_Request request;
    int place = size - 1 - rank;
    MPI_Irecv(received, sizeof received, MPI_CHAR, MPI_ANY_SOURCE, 0, backwards, &request);
    MPI_Send(message, 1000 * (rank + 1), MPI_CHAR, (place + 1) % size, 0, backwards); /* at: send */
    return MPI_Wait(&request, MPI_STATUS_IGNORE) + 1;
}

static void *probe(void *found)
{
    MPI_Iprobe(MPI_ANY_SOURCE, 7, MPI_COMM_WORLD, found, MPI_STATUS_IGNORE); /* at: threads */
    return found;
}

int main(int argc, char **argv)
{
    MPI_Comm backwards;
    pthread_t thread;
    char stop[4096];
    int level, found;
    MPI_Init_thread(&argc, &argv, MPI_THREAD_SERIALIZED, &level);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    MPI_Comm_split(MPI_COMM_WORLD, 0, -rank, &backwards);
    MPI_Comm_set_name(backwards, "backwards");
    steps = (int)strtol(argv[2], NULL, 10);
    for (int step = 0; step < steps; step++) {
        exchange(backwards);
        meet();
        BOTH_WAYS(MPI_Bcast(message, 10, MPI_CHAR, 0, MPI_COMM_WORLD)); /* at: twice */
        meet();
    }
    probe(&found);
    pthread_create(&thread, NULL, probe, &found);
    pthread_join(thread, NULL);
    for (int i = 3; i < argc; i++) {
        void *library = dlopen(argv[i], RTLD_NOW);
        void (*step)(void) = library ? (void (*)(void))dlsym(library, "step") : NULL;
        if (!step) {
            fprintf(stderr, "%s\n", dlerror());
            MPI_Abort(MPI_COMM_WORLD, 1);
            return 1;
        }
        for (int count = 0; count < steps; count++)
            step();
    }
    if (rank == 0)
        usleep(200000);
    MPI_Barrier(backwards); /* at: late */
    snprintf(stop, sizeof stop, "%s/stop", argv[1]);
    while (access(stop, F_OK) != 0)
        usleep(10000);
    MPI_Finalize(); /* at: end */
    return 0;
}
