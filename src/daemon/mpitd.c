/* mpitd: one for each job on each host, started by the shim. This process is the supervisor. It
 * holds the ranks' pages, the sockets and the keys, and replaces the worker if that dies. */
#include <malloc.h>
#include <sched.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "daemon/deaths.h"
#include "daemon/kvs-folder.h"
#include "daemon/node.h"
#include "daemon/placement.h"
#include "daemon/worker.h"
#include "fabric/reader.h"
#include "net/local.h"
#include "util/base.h"
#include "util/command.h"
#include "util/spawn.h"

#define RESTART_PAUSE (100 * NS_PER_MS)
#define LONGEST_RESTART_PAUSE (3 * NS_PER_S)

/* Leaves behind what a rank passed on: its binding to a core, and its soft limits. */
static void reset_inherited_limits(void)
{
    cpu_set_t all;
    memset(&all, 0xff, sizeof all);
    sched_setaffinity(0, sizeof all, &all);
    static const unsigned resources[] = {RLIMIT_NOFILE, RLIMIT_AS};
    for (size_t i = 0; i < COUNT_OF(resources); i++) {
        struct rlimit limit;
        if (getrlimit(resources[i], &limit) == 0)
            setrlimit(resources[i], &(struct rlimit){limit.rlim_max, limit.rlim_max});
    }
    signal(SIGXFSZ, SIG_IGN);
    umask(077);
    mallopt(M_ARENA_MAX, 1); /* or each thread would reserve 64 MB */
}

/* True if the worker finished its work. One that somebody stopped is woken when the job ends. */
static bool await_worker(struct host *host, pid_t worker)
{
    sigset_t child;
    sigemptyset(&child);
    sigaddset(&child, SIGCHLD);
    int status = 1;
    for (bool is_stopped = false;;) {
        pid_t changed = waitpid(worker, &status, WNOHANG | WUNTRACED | WCONTINUED);
        if (changed < 0 || (changed && !WIFSTOPPED(status) && !WIFCONTINUED(status)))
            break;
        is_stopped = changed ? WIFSTOPPED(status) : is_stopped;
        bool is_idle = !is_stopped && !host_got_sigterm();
        sigtimedwait(&child, NULL, &(struct timespec){is_idle ? 30 : 0, NS_PER_S / 2});
        host_check(host);
        if (host_got_sigterm())
            kill(worker, SIGTERM);
        if (host_is_over(host))
            kill(worker, SIGCONT);
    }
    return status == 0;
}

static int work(void *context)
{
    struct host *host = context;
    deaths_open(host);
    (host->tree_place.node ? node_run : worker_run)(host);
    host->handshake->abort_logged = true;
#ifdef __SANITIZE_ADDRESS__ /* in `make sanitize`: _exit skips the check for leaks */
    void check_leaks(void) __asm__("__lsan_do_leak_check");
    check_leaks();
#endif
    return 0;
}

static int supervise(struct host *host)
{
    sigset_t child;
    sigemptyset(&child);
    sigaddset(&child, SIGCHLD);
    sigprocmask(SIG_BLOCK, &child, NULL);
    sigaction(SIGTERM, &(struct sigaction){.sa_handler = host_note_sigterm, .sa_flags = SA_RESTART},
              NULL);
    int64_t pause = RESTART_PAUSE;
    for (int last_chances = 2; last_chances > 0 && !host_got_sigterm();
         last_chances -= host_is_over(host)) {
        int64_t started = clock_ns();
        struct child worker = {.function = work, .context = host};
        host->is_replacement |= spawn_start(&worker, NULL) == 0;
        if (worker.pid && await_worker(host, worker.pid))
            return 0;
        pause = clock_ns() - started > RESTART_PAUSE ? RESTART_PAUSE
                                                     : LESSER(2 * pause, LONGEST_RESTART_PAUSE);
        for (int64_t slept = 0; slept < pause && !host_is_over(host); slept += RESTART_PAUSE) {
            sleep_ns(RESTART_PAUSE);
            host_check(host);
        }
    }
    host->handshake->logged = host->handshake->abort_logged = true;
    return 1;
}

int main(int argc, char **argv)
{
    static struct host host;
    bool serve = false, notices = false;
    const struct command command = {
        .name = "mpitd",
        .usage = "",
        .summary =
            "Watch one MPI job and write its log. The shim starts it; there is nothing to set up.",
        .flags =
            (const struct flag[]){
                {"serve", .help = "serve the ranks that connect to descriptor 3 (for the shim)",
                 .given = &serve},
                {"notices", .help = "use the hosts' shared folder for a rank (for the shim)",
                 .given = &notices},
                {0},
            },
    };
    int listening = 0;
    if (command_parse(&command, argc, argv) < argc || serve == notices ||
        getsockopt(DAEMON_LISTENER_FD, SOL_SOCKET, SO_ACCEPTCONN, &listening,
                   &(socklen_t){sizeof listening}) < 0 ||
        listening != serve)
        command_misused(
            "it is in working order, but only the shim starts it; run a job with mpit-run");

    reset_inherited_limits();
    if (notices)
        return kvs_folder_serve(DAEMON_LISTENER_FD) < 0 ? EXIT_FAILED : 0;
    if (host_gather(&host, DAEMON_LISTENER_FD) < 0)
        return EXIT_FAILED;
    fabric_start(host.name);
    placement_start(&host);
    return supervise(&host);
}
