/* top-meter ROUNDS [RANKS]: times mpit-top on a pseudo-terminal of 120 by 40.
 *
 * With RANKS it stands in for the daemon of a simulated job; otherwise a real one must be running.
 * Each line that it prints is a name and a figure. */
#include <poll.h>
#include <pthread.h>
#include <pty.h>
#include <stdio.h>
#include <sys/wait.h>
#include <unistd.h>

#include "../t/unit/simulated.h"
#include "model/pack.h"
#include "net/control.h"
#include "net/local.h"

#define PATIENCE (30 * NS_PER_S)

static int64_t ranks;
static int listener, terminal;

static void answer(int socket, double started)
{
    struct transfer in = {0}, out = {0};
    struct request request;
    struct report owner = {0}, reply = {0};
    int64_t deadline = clock_ns() + PATIENCE;
    while (!transfer_receive(&in, socket, REQUEST_LIMIT) &&
           local_wait(socket, POLLIN, deadline) == 0)
        ;
    if (in.message && unpack_request(&request, &owner, in.message, in.size) == 0) {
        unsigned parts = (unsigned)request.parts;
        simulate_reading(&reply, parts & PART_COUNTERS ? ranks : 1, started,
                         clock_wall() - started);
        pack_report(transfer_begin(&out), &reply, parts);
        while (!transfer_send(&out, socket) && local_wait(socket, POLLOUT, deadline) == 0)
            ;
    }
    buffer_free(&in.bytes);
    buffer_free(&out.bytes);
    report_free(&owner);
    report_free(&reply);
    close(socket);
}

static void *serve(void *unused)
{
    for (double started = clock_wall() - 60; poll(&(struct pollfd){listener, POLLIN, 0}, 1, -1);) {
        int socket = local_accept(listener);
        if (socket >= 0)
            answer(socket, started);
    }
    return unused;
}

/* Reads the terminal until `word` has been written to it, or with NULL until the time is up. */
static void watch(const char *word, int64_t ns)
{
    struct buffer seen = {0};
    char block[65536];
    for (int64_t deadline = clock_ns() + ns; !word || !strstr(buffer_text(&seen), word);) {
        ssize_t got =
            local_wait(terminal, POLLIN, deadline) ? 0 : read(terminal, block, sizeof block);
        if (got <= 0 && !word)
            break;
        if (got <= 0) {
            fprintf(stderr, "top-meter: mpit-top never showed '%s'\n", word);
            exit(1);
        }
        buffer_add(&seen, block, (size_t)got);
    }
    buffer_free(&seen);
}

static void time_key(const char *key, const char *word)
{
    int64_t start = clock_ns();
    if (write(terminal, key, 1) == 1)
        watch(word, PATIENCE);
    printf("key %.2f\n", seconds_of(clock_ns() - start) * 1000);
    watch(NULL, 37 * NS_PER_MS);
}

static double processor_seconds(pid_t pid)
{
    clockid_t clock;
    struct timespec used;
    if (clock_getcpuclockid(pid, &clock) != 0 || clock_gettime(clock, &used) != 0)
        exit(1);
    return (double)used.tv_sec + seconds_of(used.tv_nsec);
}

static void time_watching(pid_t pid, const char *view, const char *keys)
{
    if (write(terminal, keys, strlen(keys)) < 0)
        exit(1);
    watch(NULL, NS_PER_S / 2);
    double before = processor_seconds(pid);
    watch(NULL, 10 * NS_PER_S);
    printf("%s %.2f\n", view, (processor_seconds(pid) - before) / 10 * 100);
}

static void run_once(bool with_watching)
{
    int64_t start = clock_ns();
    pid_t pid = forkpty(&terminal, NULL, NULL, &(struct winsize){.ws_row = 40, .ws_col = 120});
    if (pid == 0)
        _exit(execlp("mpit-top", "mpit-top", NULL));
    watch("Imbalance", PATIENCE);
    printf("first %.2f\n", seconds_of(clock_ns() - start) * 1000);
    watch(NULL, 50 * NS_PER_MS);
    time_key("2", "process");
    time_key("3", "WHAT");
    time_key("4", "FUNCTION");
    time_key("1", "mbalance");
    if (with_watching) {
        time_watching(pid, "overview", "1");
        time_watching(pid, "sorted", "2sss");
    }
    if (write(terminal, "q", 1) == 1)
        waitpid(pid, NULL, 0);
    close(terminal);
}

int main(int argc, char **argv)
{
    if (argc > 2) {
        char name[64];
        pthread_t thread;
        ranks = strtol(argv[2], NULL, 10);
        control_name(name, getenv("MPIT_HOME"), SIMULATED_ID);
        if ((listener = local_listen(name)) < 0 || pthread_create(&thread, NULL, serve, NULL) != 0)
            return 1;
    }
    for (long round = argc > 1 ? strtol(argv[1], NULL, 10) : 1; round > 0; round--)
        run_once(round == 1);
    return 0;
}
