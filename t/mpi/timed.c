/* timed DIR MODE: two ranks whose calls are hard to time or to count. Rank 0 prints its own
 * account.
 *
 *   bursts    thousands of instant receives before each long one, all from one place
 *   blocked   so many instant receives that most go untimed, and then one until DIR/stop exists
 *   nested    a long call from inside another's callback, and a call that is left by longjmp()
 *   threads   four threads on each rank exchange, with more kinds of call than a thread has room
 * for sends     every way to send, on communicators whose ranks are not those of world sized small
 * and large broadcasts on two communicators, until DIR/stop exists */
#include <mpi.h>
#include <pthread.h>
#include <setjmp.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { THREADS = 4, COMMS = 48, BITS = 14, ROUNDS = 2 };

static int rank;
static char stop[4096], data[1 << 18];

static void receive_after(long instant)
{
    for (long i = instant; i >= 0; i--) {
        volatile int peer = i ? MPI_PROC_NULL : 1;
        MPI_Recv(data, 1, MPI_INT, peer, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    }
}

static void bursts(void)
{
    double in_receives = 0;
    for (int i = 0; i < 20; i++) {
        MPI_Barrier(MPI_COMM_WORLD);
        usleep(rank ? 30000 : 10000);
        double start = MPI_Wtime();
        if (rank)
            MPI_Send(data, 1, MPI_INT, 0, 0, MPI_COMM_WORLD);
        else
            receive_after(5000);
        in_receives += MPI_Wtime() - start;
    }
    if (!rank)
        printf("%f\n", in_receives);
}

static void blocked(void)
{
    double start = MPI_Wtime();
    while (rank && access(stop, F_OK) != 0)
        usleep(10000);
    if (rank)
        MPI_Send(data, 1, MPI_INT, 0, 0, MPI_COMM_WORLD);
    else
        receive_after(2000000);
    if (!rank)
        printf("%f\n", MPI_Wtime() - start);
}

static int wait_in_callback(MPI_Comm comm, int key, void *value, void *state)
{
    (void)comm, (void)key, (void)value, (void)state;
    usleep(rank ? 400000 : 0);
    MPI_Barrier(MPI_COMM_WORLD);
    return MPI_SUCCESS;
}

static jmp_buf escape;

static void leave_by_longjmp(MPI_Comm *comm, int *error, ...)
{
    (void)comm, (void)error;
    longjmp(escape, 1);
}

static void nested(void)
{
    MPI_Comm comm;
    MPI_Errhandler handler;
    int key;
    MPI_Comm_dup(MPI_COMM_WORLD, &comm);
    MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, wait_in_callback, &key, NULL);
    MPI_Comm_set_attr(comm, key, NULL);
    double start = MPI_Wtime();
    MPI_Comm_free(&comm);
    if (!rank)
        printf("%f\n", MPI_Wtime() - start);

    MPI_Comm_create_errhandler(leave_by_longjmp, &handler);
    MPI_Comm_set_errhandler(MPI_COMM_WORLD, handler);
    if (!setjmp(escape))
        MPI_Ssend(data, 1, MPI_INT, 99, 0, MPI_COMM_WORLD);
    MPI_Iprobe(0, 0, MPI_COMM_WORLD, &key, MPI_STATUS_IGNORE);
    usleep(1000000);
}

static void *exchange(void *comms)
{
    char out[1 << BITS] = {0};
    for (int round = 0; round < ROUNDS; round++) {
        for (int i = 0; i < COMMS * BITS; i++) {
            MPI_Comm comm = ((MPI_Comm *)comms)[i / BITS];
            MPI_Sendrecv_replace(out, 1 << i % BITS, MPI_CHAR, 0, 0, 0, 0, comm, MPI_STATUS_IGNORE);
        }
    }
    return NULL;
}

static void threads(void)
{
    static MPI_Comm comms[THREADS][COMMS];
    pthread_t each[THREADS];
    for (int i = 0; i < THREADS * COMMS; i++)
        MPI_Comm_dup(MPI_COMM_SELF, &comms[i / COMMS][i % COMMS]);
    for (int i = 0; i < THREADS; i++)
        pthread_create(&each[i], NULL, exchange, comms[i]);
    for (int i = 0; i < THREADS; i++)
        pthread_join(each[i], NULL);
    long calls = (long)THREADS * COMMS * BITS * ROUNDS;
    if (!rank)
        printf("%ld %ld\n", calls, calls / BITS * ((1 << BITS) - 1));
}

/* Each kind of send has a decimal digit of its own in the total. */
static void sends(void)
{
    MPI_Comm reversed, alone, inter;
    MPI_Request requests[2];
    MPI_Status statuses[2];
    MPI_Datatype type;
    MPI_Comm_split(MPI_COMM_WORLD, 0, -rank, &reversed);
    MPI_Comm_split(MPI_COMM_WORLD, rank, 0, &alone);
    MPI_Intercomm_create(alone, 0, MPI_COMM_WORLD, !rank, 0, &inter);
    MPI_Comm_set_errhandler(reversed, MPI_ERRORS_RETURN);
    char *in = data + sizeof data / 2;
    for (int i = 0; i < 3; i++) {
        MPI_Sendrecv(data, 1, MPI_CHAR, rank, 0, in, 50, MPI_CHAR, rank, 0, reversed, statuses);
        MPI_Isend(data, 10, MPI_CHAR, 0, 0, inter, requests);
        MPI_Recv(in, 10, MPI_CHAR, 0, 0, inter, statuses);
        MPI_Wait(requests, statuses);
    }
    for (int i = 0; i < 3; i++) { /* the last two fail, and the one handle has three sizes */
        MPI_Type_contiguous(100 * (i + 1), MPI_CHAR, &type);
        MPI_Type_commit(&type);
        for (int tag = 0; tag > -3; tag--) {
            if (MPI_Isend(data, 1, type, rank, 9 * tag, reversed, requests) != MPI_SUCCESS)
                continue;
            MPI_Recv(in, 1, type, rank, 0, reversed, statuses);
            MPI_Wait(requests, statuses);
        }
        MPI_Type_free(&type);
    }
    MPI_Send_init(data, 1000, MPI_CHAR, rank, 0, reversed, &requests[0]);
    MPI_Recv_init(in, 1000, MPI_CHAR, rank, 0, reversed, &requests[1]);
    for (int i = 0; i < 4; i++) {
        MPI_Startall(2, requests);
        MPI_Waitall(2, requests, statuses);
    }
    MPI_Request_free(&requests[1]);
    MPI_Request_free(&requests[0]);
    MPI_Recv_init(in, 1000, MPI_CHAR, MPI_PROC_NULL, 0, reversed, requests); /* the same handle */
    MPI_Start(requests);
    MPI_Wait(requests, statuses);
    MPI_Request_free(requests);
    MPI_Send(data, 10000, MPI_CHAR, MPI_PROC_NULL, 0, reversed);
}

static void sized(void)
{
    MPI_Comm other;
    MPI_Comm_dup(MPI_COMM_WORLD, &other);
    for (char over = 0; !over; usleep(1000)) {
        MPI_Bcast(data, 1 << 17, MPI_CHAR, 0, MPI_COMM_WORLD);
        MPI_Bcast(data, 1 << 18, MPI_CHAR, 0, other);
        over = (char)(access(stop, F_OK) == 0);
        MPI_Bcast(&over, 1, MPI_CHAR, 0, MPI_COMM_WORLD);
    }
}

int main(int argc, char **argv)
{
    static const struct {
        const char *name;
        void (*run)(void);
    } modes[] = {{"bursts", bursts},   {"blocked", blocked}, {"nested", nested},
                 {"threads", threads}, {"sends", sends},     {"sized", sized}};
    int level = strcmp(argv[2], "threads") == 0 ? MPI_THREAD_MULTIPLE : MPI_THREAD_SINGLE;
    MPI_Init_thread(&argc, &argv, level, &level);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    snprintf(stop, sizeof stop, "%s/stop", argv[1]);
    for (size_t i = 0; i < sizeof modes / sizeof *modes; i++) {
        if (strcmp(argv[2], modes[i].name) == 0)
            modes[i].run();
    }
    MPI_Finalize();
    return 0;
}
