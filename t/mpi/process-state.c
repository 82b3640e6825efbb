/* process-state DIR [WORD...]: a program that uses all that a preloaded library could disturb. It
 * prints what it finds, for comparing with a run that has no shim. See steps.h.
 *
 *   funneled, serialized  asks for that thread level
 *   errors                also makes a bad call in each step, which not all libraries check */
#include <dlfcn.h>
#include <errno.h>
#include <signal.h>
#include <sys/wait.h>

#include "steps.h"

static long copies, deletions, errors;
static MPI_Comm blamed;

static int on_copy(MPI_Comm comm, int key, void *state, void *value, void *copy, int *flag)
{
    (void)comm, (void)key, (void)state;
    copies++;
    *(void **)copy = value;
    *flag = 1;
    return MPI_SUCCESS;
}

static int on_delete(MPI_Comm comm, int key, void *value, void *state)
{
    (void)comm, (void)key, (void)value, (void)state;
    deletions++;
    return MPI_SUCCESS;
}

static int on_finalize(MPI_Comm comm, int key, void *world, void *state)
{
    (void)comm, (void)key, (void)state;
    sum_on(world);
    SAY("summed inside MPI_Finalize\n");
    return MPI_SUCCESS;
}

static void on_error(MPI_Comm *comm, int *code, ...)
{
    (void)code;
    errors++;
    blamed = *comm;
}

static void say_signals(void)
{
    sigset_t blocked;
    sigprocmask(SIG_BLOCK, NULL, &blocked);
    for (int number = 1; number <= SIGSYS; number++) {
        struct sigaction action;
        Dl_info owner = {0};
        sigaction(number, NULL, &action);
        if (action.sa_handler != SIG_DFL && !dladdr(action.sa_handler, &owner))
            owner.dli_fname = "ignored";
        if (owner.dli_fname || sigismember(&blocked, number))
            SAY("signal %d: %s %d\n", number, owner.dli_fname ? owner.dli_fname : "default",
                sigismember(&blocked, number));
    }
}

static void fork_and_wait(void)
{
    int status;
    fflush(stdout);
    pid_t child = fork();
    if (child == 0)
        execlp("sh", "sh", "-c", "exit 3", NULL);
    EXPECT(wait(&status) == child && WEXITSTATUS(status) == 3);
    pid_t other = waitpid(-1, NULL, WNOHANG);
    SAY("other children: %s\n", other < 0 && errno == ECHILD ? "none" : "some");
}

static void use_mpi_t(int level)
{
    int provided = -1, count = 0;
    EXPECT(MPI_T_init_thread(level, &provided) == MPI_SUCCESS);
    EXPECT(MPI_T_cvar_get_num(&count) == MPI_SUCCESS && count > 0);
    EXPECT(MPI_T_finalize() == MPI_SUCCESS);
    MPI_Query_thread(&level);
    SAY("MPI_T level %d, thread level %d\n", provided, level);
}

static struct watched merged_halves(MPI_Comm *inter)
{
    MPI_Comm half, merged;
    MPI_Comm_split(MPI_COMM_WORLD, rank % 2, rank, &half);
    MPI_Intercomm_create(half, 0, MPI_COMM_WORLD, !(rank % 2), 7, inter);
    MPI_Comm_set_name(*inter, "inter");
    MPI_Intercomm_merge(*inter, rank % 2, &merged);
    return (struct watched){.name = "merged", .comm = merged};
}

/* The twin of a Cartesian communicator has no topology. */
static void greet_neighbors(MPI_Comm ring)
{
    int ranks[2];
    MPI_Neighbor_allgather(&rank, 1, MPI_INT, ranks, 1, MPI_INT, ring);
    EXPECT(ranks[0] == (rank + size - 1) % size && ranks[1] == (rank + 1) % size);
}

static void make_an_error(void)
{
    int in = 0, out;
    long before = errors;
    blamed = MPI_COMM_NULL;
    EXPECT(MPI_Allreduce(&in, &out, 1, MPI_INT, MPI_OP_NULL, MPI_COMM_WORLD) != MPI_SUCCESS);
    EXPECT(errors == before + 1 && blamed == MPI_COMM_WORLD);
}

int main(int argc, char **argv)
{
    int level, key, last_key, steps = 0;
    words = argv + 1;
    MPI_Init_thread(&argc, &argv,
                    has("funneled")     ? MPI_THREAD_FUNNELED
                    : has("serialized") ? MPI_THREAD_SERIALIZED
                                        : MPI_THREAD_SINGLE,
                    &level);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    say_signals();
    fork_and_wait();
    use_mpi_t(level);

    static struct watched world = {.name = "world"}, ring = {.name = "ring"},
                          late = {.name = "late"};
    MPI_Comm inter;
    MPI_Errhandler handler;
    struct watched merged = merged_halves(&inter);
    world.comm = MPI_COMM_WORLD;
    MPI_Cart_create(MPI_COMM_WORLD, 1, &size, (int[]){1}, 0, &ring.comm);
    MPI_Comm_create_errhandler(on_error, &handler);
    MPI_Comm_set_errhandler(MPI_COMM_WORLD, handler);
    MPI_Comm_create_keyval(on_copy, on_delete, &key, NULL);
    MPI_Comm_set_attr(MPI_COMM_WORLD, key, NULL);
    MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, on_finalize, &last_key, NULL);
    MPI_Comm_set_attr(MPI_COMM_SELF, last_key, &world);

    for (bool stop = false; !stop; usleep(1000)) {
        MPI_Request request;
        int theirs;
        stop = sum_on(&world);
        sum_on(&ring);
        sum_on(&merged);
        greet_neighbors(ring.comm);
        if (has("errors"))
            make_an_error();
        MPI_Comm_idup(MPI_COMM_WORLD, &late.comm, &request);
        MPI_Allreduce(&(int){1}, &theirs, 1, MPI_INT, MPI_SUM, inter);
        MPI_Wait(&request, MPI_STATUS_IGNORE);
        sum_on(&late);
        MPI_Comm_free(&late.comm);
        steps++;
        EXPECT(theirs == (size + rank % 2) / 2 && copies == steps && deletions == steps);
    }
    record_steps(steps);
    fflush(stdout);
    MPI_Finalize();
    return 0;
}
