/* disturbed DIR: until DIR/stop exists, each rank computes, and makes the system calls that a stop
 * could disturb, while a child sends it counted signals. It reports on stderr whatever goes amiss.
 */
#include <errno.h>
#include <mpi.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/epoll.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

static volatile sig_atomic_t received, children_heard;
static char block[256 << 10];

static void count(int signal)
{
    *(signal == SIGCHLD ? &children_heard : &received) += 1;
}

static void check(int good, const char *what)
{
    if (!good)
        fprintf(stderr, "%s was disturbed (errno %d)\n", what, errno);
}

/* Each block that it reads is answered by signals, which arrive while the rank computes. */
enum { SIGNALS = 20 };

static void serve(int from, pid_t rank)
{
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    for (size_t total = 0;;) {
        ssize_t got = read(from, block, sizeof block);
        if (got <= 0)
            _exit(0);
        total += (size_t)got;
        for (int i = 0; total % sizeof block == 0 && i < SIGNALS; i++) {
            kill(rank, SIGRTMIN);
            usleep(200);
        }
    }
}

static __attribute__((noinline)) double compute(int rounds)
{
    double sum = 0;
    for (volatile int i = 1; i < rounds; i = i + 1)
        sum += 1.0 / i;
    return sum;
}

static void make_calls(int epoll, int pipe_end)
{
    struct timespec moment = {0, 100000};
    sigset_t never;
    sigemptyset(&never);
    sigaddset(&never, SIGUSR2);
    check(nanosleep(&moment, NULL) == 0, "nanosleep");
    check(epoll_wait(epoll, &(struct epoll_event){0}, 1, 1) == 0, "epoll_wait");
    check(sigtimedwait(&never, NULL, &moment) < 0 && errno == EAGAIN, "sigtimedwait");
    check(write(pipe_end, block, sizeof block) == sizeof block, "write");
}

int main(int argc, char **argv)
{
    enum { ROUNDS = 3000000 };
    char stop_file[4096];
    int ends[2], epoll = epoll_create1(0);
    pid_t rank = getpid();
    if (argc < 2 || pipe(ends) < 0)
        return 2;
    snprintf(stop_file, sizeof stop_file, "%s/stop", argv[1]);
    if (fork() == 0) {
        close(ends[1]);
        serve(ends[0], rank);
    }
    sigset_t counted;
    sigemptyset(&counted);
    sigaddset(&counted, SIGRTMIN);
    sigprocmask(SIG_BLOCK, &counted, NULL); /* in the library's threads too */
    MPI_Init(&argc, &argv);
    sigaction(SIGRTMIN, &(struct sigaction){.sa_handler = count}, NULL);
    sigaction(SIGCHLD, &(struct sigaction){.sa_handler = count}, NULL);
    sigprocmask(SIG_UNBLOCK, &counted, NULL);
    double expected = compute(ROUNDS);
    for (int stop = 0, step = 1; !stop; step++) {
        make_calls(epoll, ends[1]);
        time_t began = time(NULL);
        do
            check(compute(ROUNDS) == expected, "a sum");
        while (received < step * SIGNALS && time(NULL) - began < 20);
        check(received == step * SIGNALS && !children_heard, "a signal");
        stop = access(stop_file, F_OK) == 0;
        MPI_Allreduce(MPI_IN_PLACE, &stop, 1, MPI_INT, MPI_MAX, MPI_COMM_WORLD);
    }
    MPI_Finalize();
    return 0;
}
