#include "launch/report-after.h"

#include <errno.h>
#include <stdio.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "util/base.h"
#include "util/command.h"
#include "util/paths.h"
#include "util/spawn.h"

#define LONGEST_REPORT 20.0 /* seconds, in case the logs' file system has stalled */

/* It is a program of its own, since mpit-run must start jobs on a node that has no SQLite. */
static void report(double started)
{
    char path[PATH_MAX], since[32];
    struct mpit_error err;
    snprintf(since, sizeof since, "%.0f", started);
    struct child child = {.argv = (const char *const[]){path, since, NULL},
                          .environment = (const char *const[]){"LD_PRELOAD", NULL},
                          .fd = STDERR_FILENO,
                          .seconds = LONGEST_REPORT};
    if (path_in_tree(path, "lib/mpit/after-run", &err) < 0 || spawn_start(&child, &err) < 0)
        command_fail("there is no report: %s", err.text);
    else if (!spawn_finish(&child) && child.given_up)
        command_fail("the report took over %.0f s; try mpit-report", LONGEST_REPORT);
}

_Noreturn static void end_as(int status)
{
    if (WIFSIGNALED(status)) {
        setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
        signal(WTERMSIG(status), SIG_DFL);
        raise(WTERMSIG(status));
    }
    _exit(WIFSIGNALED(status) ? 128 + WTERMSIG(status) : WEXITSTATUS(status));
}

void report_after_launch(void)
{
    double started = clock_wall();
    int status = W_EXITCODE(EXIT_FAILED, 0);
    pid_t parent = getpid();
    sighandler_t on_child = signal(SIGCHLD, SIG_DFL); /* if it is ignored, there is no status */
    pid_t launcher = fork();
    if (launcher < 0)
        command_fail("there will be no report: %s", strerror(errno));
    if (launcher <= 0) {
        signal(SIGCHLD, on_child);
        /* Without --report, whoever kills mpit-run kills the launcher. */
        if (!launcher && prctl(PR_SET_PDEATHSIG, SIGKILL) == 0 && getppid() != parent)
            _exit(EXIT_FAILED);
        return;
    }
    spawn_pass_signals(launcher);
    while (waitpid(launcher, &status, 0) < 0 && errno == EINTR)
        ;
    spawn_pass_signals(0);
    signal(SIGPIPE, SIG_IGN);
    report(started);
    end_as(status);
}
