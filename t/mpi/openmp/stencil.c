/* stencil [DIR] [NAME=NUMBER]...: each step computes with OpenMP, passes messages round a ring, and
 * sums. It stops after `steps` or `seconds`, or when DIR/stop exists, and prints its loop's time.
 *
 *   work=N      square roots in a step (100000)
 *   messages=N  in a step (20), each of bytes=N (2048)
 *   idle=N      threads that only sleep
 *   pin=CPU     after MPI_Init, binds the first thread to that CPU
 *   socket=N    in each step, also sends N bytes through a TCP connection of the program's own */
#include <math.h>
#include <mpi.h>
#include <netinet/in.h>
#include <pthread.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static char **words;

static double option(const char *name, double otherwise)
{
    size_t length = strlen(name);
    for (char **word = words; *word; word++) {
        if (strncmp(*word, name, length) == 0 && (*word)[length] == '=')
            return strtod(*word + length + 1, NULL);
    }
    return otherwise;
}

static void need(int condition)
{
    if (condition)
        return;
    perror("stencil");
    exit(1);
}

static double compute(long count)
{
    double sum = 0;
#pragma omp parallel for reduction(+ : sum)
    for (long i = 0; i < count; i++)
        sum += sqrt((double)i);
    return sum;
}

static void *stay_idle(void *unused)
{
    pause();
    return unused;
}

static void connect_to_self(int ends[2])
{
    struct sockaddr_in address = {.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
    struct sockaddr *name = (struct sockaddr *)&address;
    socklen_t size = sizeof address;
    int listener = socket(AF_INET, SOCK_STREAM, 0);
    ends[0] = socket(AF_INET, SOCK_STREAM, 0);
    need(listener >= 0 && ends[0] >= 0 && !bind(listener, name, size) && !listen(listener, 1) &&
         !getsockname(listener, name, &size) && !connect(ends[0], name, size));
    ends[1] = accept(listener, NULL, NULL);
}

static void prepare_threads(void)
{
    pthread_t thread;
    for (int i = 0; i < option("idle", 0); i++)
        need(!pthread_create(&thread, NULL, stay_idle, NULL));
    if (option("pin", -1) < 0)
        return;
    cpu_set_t one;
    CPU_ZERO(&one);
    CPU_SET((size_t)option("pin", 0), &one);
    need(!sched_setaffinity(0, sizeof one, &one));
}

int main(int argc, char **argv)
{
    words = argv;
    int rank, size, provided, own[2][2];
    int bytes = (int)option("bytes", 2048), messages = (int)option("messages", 20);
    size_t own_bytes = (size_t)option("socket", 0);
    long work = (long)option("work", 100000), step = 0;
    double steps = option("steps", INFINITY), seconds = option("seconds", INFINITY), sum = 0;
    char stop[4096], *out = calloc(2, (size_t)bytes + own_bytes + 1), *in = out + bytes;
    snprintf(stop, sizeof stop, "%s/stop", argc > 1 ? argv[1] : ".");

    if (own_bytes)
        connect_to_self(own[0]);
    MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &provided);
    if (own_bytes)
        connect_to_self(own[1]);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    prepare_threads();

    double start = MPI_Wtime();
    for (int over = 0; !over;) {
        sum += compute(work);
        for (int tag = 0; tag < messages; tag++) {
            MPI_Request both[2];
            MPI_Status statuses[2];
            out[0] = (char)tag;
            MPI_Irecv(in, bytes, MPI_BYTE, (rank + size - 1) % size, tag, MPI_COMM_WORLD, both);
            MPI_Isend(out, bytes, MPI_BYTE, (rank + 1) % size, tag, MPI_COMM_WORLD, both + 1);
            MPI_Waitall(2, both, statuses);
        }
        for (int i = 0; own_bytes && i < 2; i++)
            need(send(own[i][0], out, own_bytes, 0) > 0 &&
                 recv(own[i][1], in, own_bytes, MSG_WAITALL) > 0);
        over = (double)++step >= steps || MPI_Wtime() - start >= seconds || sum < 0 ||
               (argc > 1 && *argv[1] == '/' && access(stop, F_OK) == 0);
        MPI_Allreduce(MPI_IN_PLACE, &over, 1, MPI_INT, MPI_MAX, MPI_COMM_WORLD);
    }
    if (!rank)
        printf("%ld steps in %.4f s\n", step, MPI_Wtime() - start);
    free(out);
    return MPI_Finalize();
}
