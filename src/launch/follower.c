#include "launch/follower.h"

#include <dirent.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <sys/prctl.h>
#include <sys/random.h>
#include <unistd.h>

#include "launch/rank-environment.h"
#include "model/stuck.h"
#include "util/base.h"
#include "util/paths.h"
#include "util/spawn.h"

/* Signals that are meant for the job reach its whole process group. */
static int become_follower(void *launcher)
{
    static const int ignored[] = {SIGHUP,  SIGINT,  SIGQUIT, SIGTERM,
                                  SIGUSR1, SIGUSR2, SIGXCPU, SIGTTOU};
    char path[PATH_MAX];
    for (size_t i = 0; i < COUNT_OF(ignored); i++)
        signal(ignored[i], SIG_IGN);
    int null = open("/dev/null", O_RDWR);
    DIR *open_now = opendir("/proc/self/fd");
    if (!open_now)
        return 1;
    for (const struct dirent *entry; (entry = readdir(open_now));) {
        int fd = (int)strtol(entry->d_name, NULL, 10);
        if (fd > STDERR_FILENO)
            fcntl(fd, F_SETFD, FD_CLOEXEC);
    }
    closedir(open_now);
    unsetenv("LD_PRELOAD");
    if (dup2(null, STDIN_FILENO) >= 0 && dup2(null, STDOUT_FILENO) >= 0 &&
        dup2(STDERR_FILENO, FOLLOWER_STDERR) >= 0 && dup2(STDOUT_FILENO, STDERR_FILENO) >= 0 &&
        path_in_tree(path, "lib/mpit/follow", NULL) == 0)
        execl(path, "mpit-follow", (const char *)launcher, NULL);
    return 1;
}

/* Process 1 and a subreaper would adopt it. Where mpit-run is started for each rank, one will do.
 */
void follower_start(void)
{
    char run[24], pid[24];
    uint64_t word;
    int adopts = getpid() == 1;
    if (getrandom(&word, sizeof word, GRND_NONBLOCK) < 0)
        word = hash_mix((uint64_t)getpid(), (uint64_t)clock_ns());
    snprintf(run, sizeof run, "%016" PRIx64, word);
    snprintf(pid, sizeof pid, "%d", getpid());
    setenv("MPIT_RUN", run, 1);
    if (!adopts)
        prctl(PR_GET_CHILD_SUBREAPER, &adopts);
    if (!adopts && launcher_rank() <= 0 && stuck_limits(NULL).save > 0)
        spawn_start(&(struct child){.function = become_follower, .context = pid, .detached = true},
                    NULL);
}
