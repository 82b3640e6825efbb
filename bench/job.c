/* job STEP...: the MPI program that bench/run measures. Rank 0 prints a line for each figure.
 *
 *   send, isend, test, bcast
 *                       makes the call $CALLS times, in repeat(); prints nanoseconds for each
 *   many                makes 1000 communicators, and goes on with the last
 *   self                goes on with MPI_COMM_SELF
 *   switch              broadcasts until the shell command $SWITCH has ended
 *   multiple, mpi_t     asks for MPI_THREAD_MULTIPLE; opens and closes MPI_T
 *   rss                 prints the resident size in KiB
 *   churn               makes, uses and frees $CALLS communicators
 *   brief               the same with four collectives on each; prints microseconds for each
 *   paced               1000 broadcasts a second until the file $STOP exists; prints "CALL us"
 *                       for each, and then what two communicators take to make
 *   idle                a barrier each second until $STOP exists
 *   period=MS           for 5 s, works and waits in MPI by turns; every rank prints its own
 *                       account of the share of its time in each function, and in all
 *   burst=N,MS          the same, but rank 0 makes N instant receives before each wait, from one
 *                       place in the program
 *   gaps=N,MS           the same with no wait: rank 0 works for MS after each N instant receives */
#include <mpi.h>
#include <spawn.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#define SPAN 5.0 /* seconds */

static int rank;
static MPI_Comm comm;

static bool is(const char *step, const char *name)
{
    return strcmp(step, name) == 0;
}

static const char *setting(const char *name)
{
    const char *value = getenv(name);
    return value ? value : "";
}

__attribute__((noinline)) void repeat(const char *call, long count)
{
    int data = 0, done;
    MPI_Request request = MPI_REQUEST_NULL;
    MPI_Status status;
    MPI_Comm on = comm;
    for (long i = is(call, "send") ? count : 0; i; i--)
        MPI_Send(&data, 1, MPI_INT, MPI_PROC_NULL, 0, on);
    for (long i = is(call, "isend") ? count : 0; i; i--) /* such a request takes no memory */
        MPI_Isend(&data, 1, MPI_INT, MPI_PROC_NULL, 0, on, &request);
    for (long i = is(call, "test") ? count : 0; i; i--)
        MPI_Test(&request, &done, &status);
    for (long i = is(call, "bcast") ? count : 0; i; i--)
        MPI_Bcast(&data, 1, MPI_INT, 0, on);
}

static void time_calls(const char *call, long count)
{
    int data = 0;
    MPI_Bcast(&data, 1, MPI_INT, 0, comm); /* a switched communicator makes its twin here */
    double start = MPI_Wtime();
    repeat(call, count);
    if (rank == 0)
        printf("%.3f\n", (MPI_Wtime() - start) / (double)count * 1e9);
}

static void await_switch(void)
{
    pid_t child = 0;
    int status = 0;
    if (rank == 0)
        status = posix_spawn(&child, "/bin/sh", NULL, NULL,
                             (char *[]){"sh", "-c", (char *)setting("SWITCH"), NULL}, environ);
    for (int waiting = 1; waiting; usleep(1000)) {
        waiting = child && waitpid(child, &status, WNOHANG) == 0;
        MPI_Bcast(&waiting, 1, MPI_INT, 0, comm);
    }
    if (status)
        MPI_Abort(comm, 1);
}

static void print_rss(void)
{
    char line[256];
    FILE *file = rank ? NULL : fopen("/proc/self/smaps_rollup", "r");
    while (file && fgets(line, sizeof line, file)) {
        if (strncmp(line, "Rss:", 4) == 0)
            printf("%ld\n", strtol(line + 4, NULL, 10));
    }
    if (file)
        fclose(file);
}

static void churn(long count)
{
    for (MPI_Comm brief; count > 0; count--) {
        MPI_Comm_dup(comm, &brief);
        MPI_Barrier(brief);
        MPI_Comm_free(&brief);
    }
}

static void time_brief_comms(long count)
{
    double start = MPI_Wtime();
    for (long i = 0; i < count; i++) {
        MPI_Comm brief;
        int mine = 1, sum;
        MPI_Comm_dup(comm, &brief);
        MPI_Bcast(&mine, 1, MPI_INT, 0, brief);
        MPI_Allreduce(&mine, &sum, 1, MPI_INT, MPI_SUM, brief);
        MPI_Reduce(&mine, &sum, 1, MPI_INT, MPI_SUM, 0, brief);
        MPI_Barrier(brief);
        MPI_Comm_free(&brief);
    }
    if (rank == 0)
        printf("%.3f\n", (MPI_Wtime() - start) / (double)count * 1e6);
}

static void work_until(double end)
{
    while (MPI_Wtime() < end)
        ;
}

/* The ranks start together, or an agreement would be charged with one rank's lead over the other.
 */
static void paced(void)
{
    MPI_Barrier(comm);
    double next = MPI_Wtime();
    for (int stop = 0, call = 2; !stop; call++) {
        work_until(next += 0.001);
        stop = rank == 0 && access(setting("STOP"), F_OK) == 0;
        double start = MPI_Wtime();
        MPI_Bcast(&stop, 1, MPI_INT, 0, comm);
        if (rank == 0)
            printf("%d %.1f\n", call, (MPI_Wtime() - start) * 1e6);
    }
    MPI_Comm made[40];
    double start = MPI_Wtime();
    for (int i = 0; i < 40; i++)
        MPI_Comm_dup(comm, &made[i]);
    if (rank == 0)
        printf("creations %.1f\n", (MPI_Wtime() - start) * 1e6 / 20);
}

static void idle(void)
{
    for (int stop = 0; !stop; sleep(1)) {
        MPI_Request request;
        stop = access(setting("STOP"), F_OK) == 0;
        MPI_Ibcast(&stop, 1, MPI_INT, 0, comm, &request);
        for (int done = 0; MPI_Test(&request, &done, MPI_STATUS_IGNORE) == MPI_SUCCESS && !done;)
            usleep(100000);
    }
}

/* Rank 1 waits half of each period in MPI_Barrier, and rank 0 a fifth in MPI_Recv. */
static void take_turns(double period)
{
    double begin = MPI_Wtime(), in_barrier = 0, in_recv = 0;
    for (long turn = (long)(SPAN / period + 0.5); turn > 0; turn--) {
        work_until(MPI_Wtime() + (rank ? 0.3 : 0.8) * period);
        double start = MPI_Wtime();
        MPI_Barrier(comm);
        double middle = MPI_Wtime();
        in_barrier += middle - start;
        if (rank) {
            work_until(middle + 0.2 * period);
            MPI_Send(NULL, 0, MPI_INT, 0, 0, comm);
        } else {
            MPI_Recv(NULL, 0, MPI_INT, 1, 0, comm, MPI_STATUS_IGNORE);
            in_recv += MPI_Wtime() - middle;
        }
    }
    double all = MPI_Wtime() - begin;
    printf("%d MPI_Barrier %f\n%d MPI_Recv %f\n%d all %f\n", rank, in_barrier / all, rank,
           in_recv / all, rank, (in_barrier + in_recv) / all);
}

/* The clock is read only around a whole burst, so that it adds nothing to the instant calls. */
static void take_bursts(const char *words, bool waits)
{
    char *rest;
    long calls = strtol(words, &rest, 10);
    double pause = strtod(rest + 1, NULL) / 1000, begin = MPI_Wtime(), in_recv = 0, in_send = 0;
    for (int more = 1; more;) {
        double start = MPI_Wtime();
        if (rank) {
            MPI_Recv(&more, 1, MPI_INT, 0, 0, comm, MPI_STATUS_IGNORE);
            in_recv += MPI_Wtime() - start;
            work_until(MPI_Wtime() + waits * 2 * pause);
            start = MPI_Wtime();
            MPI_Send(&more, 1, MPI_INT, 0, 0, comm);
            in_send += MPI_Wtime() - start;
            continue;
        }
        more = start - begin < SPAN;
        MPI_Send(&more, 1, MPI_INT, 1, 0, comm);
        in_send += MPI_Wtime() - start;
        work_until(MPI_Wtime() + pause);
        start = MPI_Wtime();
        for (long i = calls; i >= 0; i--) {
            int peer = i ? MPI_PROC_NULL : 1, got;
            __asm__("" : "+r"(peer)); /* keeps it one call site */
            MPI_Recv(&got, 1, MPI_INT, peer, 0, comm, MPI_STATUS_IGNORE);
        }
        in_recv += MPI_Wtime() - start;
    }
    double all = MPI_Wtime() - begin;
    printf("%d MPI_Recv %f\n%d all %f\n", rank, in_recv / all, rank, (in_recv + in_send) / all);
}

int main(int argc, char **argv)
{
    int level = MPI_THREAD_SINGLE;
    bool has_mpi_t = false;
    long count = strtol(setting("CALLS"), NULL, 10);
    for (int i = 1; i < argc; i++)
        level = is(argv[i], "multiple") ? MPI_THREAD_MULTIPLE : level;
    MPI_Init_thread(&argc, &argv, level, &level);
    comm = MPI_COMM_WORLD;
    MPI_Comm_rank(comm, &rank);
    for (char **step = argv + 1; *step; step++) {
        if (is(*step, "send") || is(*step, "isend") || is(*step, "test") || is(*step, "bcast"))
            time_calls(*step, count);
        for (int i = is(*step, "many") ? 1000 : 0; i; i--)
            MPI_Comm_dup(MPI_COMM_WORLD, &comm);
        if (is(*step, "self"))
            comm = MPI_COMM_SELF;
        if (is(*step, "switch"))
            await_switch();
        if (is(*step, "mpi_t"))
            has_mpi_t = MPI_T_init_thread(level, &(int){0}) == MPI_SUCCESS;
        if (is(*step, "rss"))
            print_rss();
        if (is(*step, "churn"))
            churn(count);
        if (is(*step, "brief"))
            time_brief_comms(count);
        if (is(*step, "paced"))
            paced();
        if (is(*step, "idle"))
            idle();
        if (strncmp(*step, "period=", 7) == 0)
            take_turns(strtod(*step + 7, NULL) / 1000);
        if (strncmp(*step, "burst=", 6) == 0 || strncmp(*step, "gaps=", 5) == 0)
            take_bursts(strchr(*step, '=') + 1, **step == 'b');
    }
    if (has_mpi_t)
        MPI_T_finalize();
    MPI_Finalize();
    return 0;
}
