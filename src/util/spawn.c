#include "util/spawn.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <linux/futex.h>
#include <poll.h>
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <spawn.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "util/base.h"
#include "util/memory.h"

enum { STACK_SIZE = 64 << 10, PASSED_FD = 3, COMPLAINT_WAIT_MS = 2000 };

struct launch {
    char *const *argv;
    char **environment;
    posix_spawn_file_actions_t files;
    posix_spawnattr_t attributes;
};

/* The process between the caller and the program. It borrows the caller's memory, so that a large
 * rank is not copied. It has no exit signal, which hides it from wait(), and it never calls exec,
 * which would give it one. */
struct go_between {
    _Alignas(64) char stack[STACK_SIZE];
    struct launch *launch; /* the caller's, and gone once `busy` is 0 */
    _Atomic int busy;
    int error;
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

static int spawn(struct launch *launch, pid_t *pid)
{
    return posix_spawn(pid, launch->argv[0], &launch->files, &launch->attributes, launch->argv,
                       launch->environment);
}

static int spawn_and_exit(void *launch)
{
    return spawn(launch, &(pid_t){0});
}

/* A subreaper would adopt the orphan, so the caller is none for this moment. Gives an errno. */
static int spawn_orphan(struct go_between *between)
{
    int is_subreaper = 0, status = 0;
    prctl(PR_GET_CHILD_SUBREAPER, &is_subreaper);
    if (is_subreaper)
        prctl(PR_SET_CHILD_SUBREAPER, 0L);
    pid_t pid =
        clone(spawn_and_exit, between->stack + STACK_SIZE, CLONE_VM | CLONE_VFORK, between->launch);
    if (pid > 0)
        waitpid(pid, &status, __WALL);
    int error = pid < 0 ? errno : WEXITSTATUS(status);
    if (is_subreaper)
        prctl(PR_SET_CHILD_SUBREAPER, 1L);
    munmap(between, sizeof *between);
    return error;
}

/* It adopts whatever the program leaves behind, and ends with process 1. It shares errno with the
 * calling thread, so once that runs again it makes no call that can fail. */
static _Noreturn int spawn_and_stay(void *argument)
{
    struct go_between *between = argument;
    signal(SIGCHLD, SIG_IGN);
    prctl(PR_SET_CHILD_SUBREAPER, 1L);
    prctl(PR_SET_NAME, "mpit-parent");
    between->error = spawn(between->launch, &(pid_t){0});
    between->busy = 0;
    syscall(SYS_futex, &between->busy, FUTEX_WAKE, 1);
    for (;;)
        syscall(SYS_ppoll, NULL, 0, NULL, NULL, 0);
}

/* Process 1 adopts every orphan, so there the go-between stays as the program's parent. */
static int spawn_grandchild(struct go_between *between)
{
    between->busy = 1;
    between->error = ECHILD; /* should it be killed, which also clears `busy` */
    pid_t pid =
        clone(spawn_and_stay, between->stack + STACK_SIZE,
              CLONE_VM | CLONE_FILES | CLONE_CHILD_CLEARTID, between, NULL, NULL, &between->busy);
    if (pid < 0) {
        int error = errno;
        munmap(between, sizeof *between);
        return error;
    }
    while (between->busy)
        syscall(SYS_futex, &between->busy, FUTEX_WAIT, 1, NULL);
    return between->error;
}

/* False if memory or descriptors ran out. */
static bool plan_files(posix_spawn_file_actions_t *files, int fd)
{
    posix_spawn_file_actions_init(files);
    int error = posix_spawn_file_actions_adddup2(files, fd, PASSED_FD);
    for (int standard = 0; standard < PASSED_FD; standard++)
        error |= posix_spawn_file_actions_addopen(files, standard, "/dev/null", O_RDWR, 0);
    DIR *open_now = opendir("/proc/self/fd");
    if (!open_now)
        return !error && errno == ENOENT;
    for (const struct dirent *entry; (entry = readdir(open_now));) {
        int each = (int)strtol(entry->d_name, NULL, 10);
        if (each > PASSED_FD && each != dirfd(open_now))
            error |= posix_spawn_file_actions_addclose(files, each) == ENOMEM;
    }
    closedir(open_now);
    return !error;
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
    bool planned = plan_files(&launch.files, fd) && launch.environment;
    struct go_between *between = planned ? memory_map(-1, sizeof *between) : NULL;
    int error = errno == EMFILE ? EMFILE : ENOMEM;
    plan_signals(&launch.attributes);

    if (between) {
        sigset_t all, before; /* the program's handlers must not run in the go-between */
        sigfillset(&all);
        pthread_sigmask(SIG_SETMASK, &all, &before);
        pthread_mutex_lock(&lock);
        between->launch = &launch;
        error = getpid() == 1 ? spawn_grandchild(between) : spawn_orphan(between);
        pthread_mutex_unlock(&lock);
        pthread_sigmask(SIG_SETMASK, &before, NULL);
    }

    posix_spawnattr_destroy(&launch.attributes);
    posix_spawn_file_actions_destroy(&launch.files);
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
