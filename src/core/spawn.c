#include "core/spawn.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <poll.h>
#include <sched.h>
#include <signal.h>
#include <spawn.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "core/base.h"

enum { STACK_SIZE = 256 << 10, PASSED_FD = 3, COMPLAINT_WAIT_MS = 2000 };

struct launch {
    char *const *argv;
    char **environment;
    posix_spawn_file_actions_t files;
    posix_spawnattr_t attributes;
};

/* The go-between. It borrows the caller's memory, so that a large rank is not copied, and it
 * never calls exec, which would turn its exit signal back into SIGCHLD. It exits with an errno. */
static int go_between(void *argument)
{
    struct launch *launch = argument;
    pid_t pid;
    return posix_spawn(&pid, launch->argv[0], &launch->files, &launch->attributes, launch->argv,
                       launch->environment);
}

static void plan_files(posix_spawn_file_actions_t *files, int fd)
{
    posix_spawn_file_actions_init(files);
    posix_spawn_file_actions_adddup2(files, fd, PASSED_FD);
    for (int standard = 0; standard < PASSED_FD; standard++)
        posix_spawn_file_actions_addopen(files, standard, "/dev/null", O_RDWR, 0);
    DIR *open_now = opendir("/proc/self/fd");
    if (!open_now)
        return;
    for (const struct dirent *entry; (entry = readdir(open_now));) {
        int each = (int)strtol(entry->d_name, NULL, 10);
        if (each > PASSED_FD && each != dirfd(open_now))
            posix_spawn_file_actions_addclose(files, each);
    }
    closedir(open_now);
}

static void plan_signals(posix_spawnattr_t *attributes)
{
    sigset_t signals;
    posix_spawnattr_init(attributes);
    sigemptyset(&signals);
    posix_spawnattr_setsigmask(attributes, &signals);
    sigfillset(&signals);
    posix_spawnattr_setsigdefault(attributes, &signals);
    posix_spawnattr_setflags(attributes,
                             POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF | POSIX_SPAWN_SETSID);
}

static char **without_preload(void)
{
    size_t count = 0, kept = 0;
    while (environ && environ[count])
        count++;
    char **copy = calloc(count + 1, sizeof *copy);
    for (size_t i = 0; copy && i < count; i++) {
        if (!starts_with(environ[i], "LD_PRELOAD="))
            copy[kept++] = environ[i];
    }
    return copy;
}

int spawn_detached(char *const argv[], int fd)
{
    struct launch launch = {.argv = argv, .environment = without_preload()};
    int error = ENOMEM, status = 0;
    char *stack = mmap(NULL, STACK_SIZE, PROT_READ | PROT_WRITE,
                       MAP_PRIVATE | MAP_ANONYMOUS | MAP_STACK, -1, 0);
    plan_files(&launch.files, fd);
    plan_signals(&launch.attributes);

    if (launch.environment && stack != MAP_FAILED) {
        sigset_t all, before; /* the program's handlers must not run in the go-between */
        sigfillset(&all);
        pthread_sigmask(SIG_SETMASK, &all, &before);
        pid_t pid = clone(go_between, stack + STACK_SIZE, CLONE_VM | CLONE_VFORK, &launch);
        if (pid > 0)
            waitpid(pid, &status, __WALL);
        error = pid < 0 ? errno : WEXITSTATUS(status);
        pthread_sigmask(SIG_SETMASK, &before, NULL);
    }

    posix_spawnattr_destroy(&launch.attributes);
    posix_spawn_file_actions_destroy(&launch.files);
    if (stack != MAP_FAILED)
        munmap(stack, STACK_SIZE);
    free(launch.environment);
    errno = error;
    return errno ? -1 : 0;
}

int spawn_explain_silence(const char *path, struct mpit_error *err)
{
    char *argv[] = {"/bin/sh", "-c", "exec \"$0\" --version 2>&3", (char *)path, NULL};
    char said[PATH_MAX + 256] = "";
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) == 0) {
        bool started = spawn_detached(argv, ends[1]) == 0;
        close(ends[1]);
        if (!started || poll(&(struct pollfd){ends[0], POLLIN, 0}, 1, COMPLAINT_WAIT_MS) <= 0 ||
            read(ends[0], said, sizeof said - 1) < 0)
            *said = '\0';
        close(ends[0]);
    }
    const char *why = starts_with(said, path) ? said + strlen(path) : said;
    why += strspn(why, ": ");
    why = *why ? why : "mpit-doctor may say why";
    return FAIL(err, "%s did not start (%.*s)", basename(path), (int)strcspn(why, "\n"), why);
}
