/* hang DIR MODE: a job that hangs or dies in one of many ways, on three ranks or more. Rank 1 is
 * the odd one. Tests find a line by its "at:" comment. t/mpi/languages/hang.F90 is its twin. */
#include <mpi.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define MODE static __attribute__((noinline)) void
#define WORLD MPI_COMM_WORLD

enum { LARGE = 4 << 20 };

static const char *dir, *mode;
static int rank, size, next, previous, in, out;
static char large[LARGE];

static bool exists(const char *name)
{
    char path[4096];
    snprintf(path, sizeof path, "%s/%s", dir, name);
    return access(path, F_OK) == 0;
}

static void await_file(const char *name)
{
    while (!exists(name))
        usleep(10000);
}

MODE cycle(void)
{
    MPI_Recv(&in, 1, MPI_INT, next, 7, WORLD, MPI_STATUS_IGNORE); /* at: cycle */
}

MODE send_cycle(void)
{
    MPI_Send(large, LARGE, MPI_CHAR, next, 7, WORLD); /* at: send-cycle */
}

/* World ranks 1 and 2 are ranks 1 and 0 of `pair`. The others wait for them. */
MODE subcycle(void)
{
    MPI_Comm pair;
    bool inside = rank == 1 || rank == 2;
    MPI_Comm_split(WORLD, inside, -rank, &pair);
    if (inside)
        MPI_Recv(&in, 1, MPI_INT, rank - 1, 7, pair, MPI_STATUS_IGNORE); /* at: subcycle */
    MPI_Barrier(WORLD);
}

/* The same between rank 1 and the first rank of the other side. */
MODE intercycle(void)
{
    MPI_Comm side, both;
    MPI_Comm_split(WORLD, rank == 1, -rank, &side);
    MPI_Intercomm_create(side, 0, WORLD, rank == 1 ? size - 1 : 1, 0, &both);
    MPI_Recv(&in, 1, MPI_INT, 0, 7, both, MPI_STATUS_IGNORE); /* at: intercycle */
}

MODE any_source(void)
{
    MPI_Recv(&in, 1, MPI_INT, MPI_ANY_SOURCE, 7, WORLD, MPI_STATUS_IGNORE); /* at: any */
}

MODE crossed(void)
{
    MPI_Comm copy;
    MPI_Comm_dup(WORLD, &copy);
    MPI_Barrier(rank == 1 ? copy : WORLD); /* at: crossed */
}

MODE mismatch(void)
{
    if (rank == 1)
        MPI_Barrier(WORLD); /* at: mismatch */
    else
        MPI_Allreduce(&out, &in, 1, MPI_INT, MPI_SUM, WORLD); /* at: mismatch-others */
}

/* The odd collective returns, and its rank goes on. */
MODE mismatch_past(void)
{
    if (rank == 1) {
        MPI_Bcast(&out, 1, MPI_INT, 1, WORLD); /* at: mismatch-past */
        await_file("stop");
    }
    MPI_Barrier(WORLD);
}

MODE converge(void)
{
    volatile double error = 1;
    /* clang-format off */
    while (rank == 1 && error > 0.5) error = error * 1.0; /* at: spin */
    /* clang-format on */
    MPI_Allreduce(&out, &in, 1, MPI_INT, MPI_SUM, WORLD); /* at: spin-others */
}

/* Rank 1 is late until the file "go" exists. The job then works until "stop" does. */
MODE late(void)
{
    if (rank == 1)
        await_file("go");
    for (int stop = 0; !stop; usleep(1000)) {
        stop = exists("stop");
        MPI_Allreduce(MPI_IN_PLACE, &stop, 1, MPI_INT, MPI_MAX, WORLD); /* at: late */
    }
}

/* Rank 0 waits for rank 2, which waits for rank 1. */
MODE chain(void)
{
    if (rank != 1)
        MPI_Recv(&in, 1, MPI_INT, previous, 7, WORLD, MPI_STATUS_IGNORE); /* at: chain */
    await_file("stop");
}

MODE halo(void)
{
    MPI_Request requests[2];
    MPI_Irecv(&in, 1, MPI_INT, next, rank == 1 ? 99 : 5, WORLD, requests); /* at: waitall-posted */
    MPI_Isend(&out, 1, MPI_INT, previous, 5, WORLD, requests + 1);
    MPI_Waitall(2, requests, (MPI_Status[2]){0}); /* at: waitall */
    MPI_Barrier(WORLD);
}

MODE persistent(void)
{
    MPI_Request request;
    MPI_Recv_init(&in, 1, MPI_INT, next, 4, WORLD, &request); /* at: persistent-posted */
    MPI_Start(&request);
    MPI_Wait(&request, MPI_STATUS_IGNORE); /* NOLINT(clang-analyzer-optin.mpi.MPI-Checker) */
}

MODE ibarrier(void)
{
    MPI_Request request;
    if (rank == 1)
        await_file("stop");
    MPI_Ibarrier(WORLD, &request);         /* at: ibarrier-posted */
    MPI_Wait(&request, MPI_STATUS_IGNORE); /* NOLINT(clang-analyzer-optin.mpi.MPI-Checker) */
}

MODE split(void)
{
    MPI_Comm made;
    if (rank == 1)
        await_file("stop");
    MPI_Comm_split(WORLD, 0, 0, &made); /* at: split */
}

MODE poll_request(void)
{
    MPI_Request request;
    MPI_Irecv(&in, 1, MPI_INT, next, 3, WORLD, &request); /* at: poll-posted */
    for (int done = 0; !done;)
        MPI_Test(&request, &done, MPI_STATUS_IGNORE); /* at: poll */
    MPI_Wait(&request, MPI_STATUS_IGNORE);
}

MODE probe(void)
{
    for (int found = 0; !found; usleep(1000))
        MPI_Iprobe(next, 3, WORLD, &found, MPI_STATUS_IGNORE); /* at: probe */
}

/* Not a hang: each rank computes, and looks for a message now and then. */
MODE overlap(void)
{
    for (int found = 0; !exists("stop");) {
        for (volatile int i = 0; i < 40000;) /* some tens of microseconds */
            i = i + 1;
        MPI_Iprobe(next, 3, WORLD, &found, MPI_STATUS_IGNORE);
    }
}

/* NOLINTNEXTLINE(readability-non-const-parameter): MPI_User_function */
static void slow_sum(void *a, void *b, int *count, MPI_Datatype *type)
{
    (void)a, (void)b, (void)count, (void)type;
    await_file("stop");
}

/* Not a deadlock: all ranks are in one call, which takes long. */
MODE slow_call(void)
{
    MPI_Op op;
    MPI_Op_create(slow_sum, 1, &op);
    MPI_Allreduce(&out, &in, 1, MPI_INT, op, WORLD); /* at: slow-call */
}

MODE crash(void)
{
    if (rank == 1)
        *(volatile int *)0 = 1; /* NOLINT(clang-analyzer-core.NullDereference) at: segv */
    MPI_Barrier(WORLD);
}

/* For a cgroup with a limit of less than 1 GiB. */
MODE take_memory(void)
{
    volatile char *memory = malloc(1 << 30);
    for (size_t i = 0; rank == 1 && memory && i < 1 << 30; i += 4096)
        memory[i] = 1;
    free((void *)memory);
    MPI_Barrier(WORLD);
}

MODE call_abort(void)
{
    if (rank == 1)
        MPI_Abort(WORLD, 42); /* at: abort */
    MPI_Barrier(WORLD);
}

static int never_return(MPI_Comm comm, int key, void *value, void *state)
{
    (void)comm, (void)key, (void)value, (void)state;
    await_file("stop"); /* at: fin-in */
    return MPI_SUCCESS;
}

MODE hang_in_finalize(void)
{
    int key;
    MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, never_return, &key, NULL);
    MPI_Comm_set_attr(MPI_COMM_SELF, key, NULL);
}

MODE miss_finalize(void)
{
    if (rank == 1)
        await_file("stop"); /* at: fin-one */
}

static const struct {
    const char *name;
    void (*run)(void);
} modes[] = {
    {"cycle", cycle},           {"send-cycle", send_cycle},
    {"subcycle", subcycle},     {"intercycle", intercycle},
    {"any", any_source},        {"crossed", crossed},
    {"mismatch", mismatch},     {"mismatch-past", mismatch_past},
    {"spin", converge},         {"late", late},
    {"chain", chain},           {"waitall", halo},
    {"persistent", persistent}, {"ibarrier", ibarrier},
    {"split", split},           {"poll", poll_request},
    {"probe", probe},           {"overlap", overlap},
    {"slow-call", slow_call},   {"segv", crash},
    {"abort", call_abort},      {"fin-in", hang_in_finalize},
    {"fin-one", miss_finalize}, {"memory", take_memory},
};

static bool launched_as_rank_1(void)
{
    const char *number = getenv("PMIX_RANK") ? getenv("PMIX_RANK") : getenv("PMI_RANK");
    return number && !strcmp(number, "1");
}

int main(int argc, char **argv)
{
    if (argc < 3)
        return 2;
    dir = argv[1], mode = argv[2];
    if (!strcmp(mode, "init") && launched_as_rank_1())
        await_file("go");
    MPI_Init(&argc, &argv); /* at: init */
    MPI_Comm_rank(WORLD, &rank);
    MPI_Comm_size(WORLD, &size);
    next = (rank + 1) % size, previous = (rank + size - 1) % size;
    for (int i = 0; i < 10; i++)
        MPI_Allreduce(&out, &in, 1, MPI_INT, MPI_SUM, WORLD); /* at: last-call */
    for (size_t i = 0; i < sizeof modes / sizeof *modes; i++) {
        if (!strcmp(mode, modes[i].name))
            modes[i].run(); /* at: main */
    }
    MPI_Finalize(); /* at: finalize */
    return !strcmp(mode, "fin-after") && rank == 1 ? 3 : 0;
}
