#include "relaunch/keeper.h"

#include <errno.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "launch/forward.h"
#include "settings/file.h"
#include "util/base.h"
#include "util/paths.h"
#include "util/spawn.h"

#define LAUNCHER_GRACE (5 * NS_PER_S) /* it alone can end the ranks on other hosts */
#define LEFTOVER_GRACE (2 * NS_PER_S) /* for mpitd to finish the log */

static int become_launcher(void *context)
{
    struct keeper *keeper = context;
    sigset_t none;
    sigemptyset(&none);
    sigprocmask(SIG_SETMASK, &none, NULL);
    setpgid(0, 0);
    dup2(keeper->input, STDIN_FILENO);
    dup2(keeper->output, STDOUT_FILENO);
    dup2(keeper->output, STDERR_FILENO);
    for (const struct launcher *const *each = launchers; *each; each++) {
        if ((*each)->quick_end)
            putenv((char *)(*each)->quick_end);
    }
    return launcher_become(keeper->command, settings_file_value);
}

/* waitid() fails for a process that is not our child. A child's number stays ours until we reap
 * it. */
static void kill_children(void)
{
    glob_t all;
    path_glob(&all, "/proc", "[0-9]*");
    for (size_t i = 0; i < all.gl_pathc; i++) {
        pid_t pid = (pid_t)strtol(basename(all.gl_pathv[i]), NULL, 10);
        if (waitid(P_PID, (id_t)pid, &(siginfo_t){0}, WEXITED | WNOHANG | WNOWAIT) == 0)
            kill(pid, SIGKILL);
    }
    globfree(&all);
}

/* It adopts whatever the launch leaves behind, so it is done when it has no child. */
static int keep(void *context)
{
    struct keeper *keeper = context;
    struct child launcher = {.function = become_launcher, .context = keeper};
    sigset_t awaited;
    sigemptyset(&awaited);
    sigaddset(&awaited, SIGTERM);
    sigaddset(&awaited, SIGCHLD);
    sigprocmask(SIG_BLOCK, &awaited, NULL);
    signal(SIGCHLD, SIG_DFL);
    setsid();
    prctl(PR_SET_NAME, "mpit-keeper");
    prctl(PR_SET_CHILD_SUBREAPER, 1L);
    prctl(PR_SET_PDEATHSIG, SIGTERM);
    if (getppid() != keeper->parent || spawn_start(&launcher, NULL) < 0)
        return 1;
    setpgid(launcher.pid, launcher.pid);

    for (int64_t deadline = INT64_MAX;;) {
        int status;
        pid_t ended = waitpid(-1, &status, WNOHANG);
        if (ended < 0)
            return 0;
        if (ended == launcher.pid) {
            keeper->end->status =
                WIFSIGNALED(status) ? 128 + WTERMSIG(status) : WEXITSTATUS(status);
            keeper->end->time = clock_ns();
            deadline = deadline < INT64_MAX ? deadline : clock_ns() + LEFTOVER_GRACE;
        }
        if (ended)
            continue;
        if (clock_ns() > deadline)
            kill_children();
        struct timespec pause = {.tv_nsec = 50 * NS_PER_MS};
        if (sigtimedwait(&awaited, NULL, deadline < INT64_MAX ? &pause : NULL) == SIGTERM &&
            deadline == INT64_MAX) {
            kill(-launcher.pid, SIGTERM);
            deadline = clock_ns() + LAUNCHER_GRACE;
        }
    }
}

int keeper_start(struct keeper *keeper, struct mpit_error *err)
{
    struct child child = {.function = keep, .context = keeper};
    sigset_t term, before;
    keeper->parent = getpid();
    keeper->end =
        mmap(NULL, sizeof *keeper->end, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (keeper->end == MAP_FAILED)
        return FAIL(err, "cannot start a run: %s", strerror(errno));
    fflush(NULL);
    sigemptyset(&term);
    sigaddset(&term, SIGTERM);
    sigprocmask(SIG_BLOCK, &term, &before); /* or the keeper might miss an early one */
    int status = spawn_start(&child, err);
    sigprocmask(SIG_SETMASK, &before, NULL);
    keeper->pid = child.pid;
    if (status < 0)
        munmap(keeper->end, sizeof *keeper->end);
    return status;
}

void keeper_finish(struct keeper *keeper)
{
    kill(keeper->pid, SIGTERM);
    while (waitpid(keeper->pid, NULL, 0) < 0 && errno == EINTR)
        ;
    munmap(keeper->end, sizeof *keeper->end);
}
