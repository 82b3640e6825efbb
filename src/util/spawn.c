#include "util/spawn.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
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

enum { STACK_SIZE = 64 << 10, PASSED_FD = 3, GRACE_SECONDS = 5, COMPLAINT_SECONDS = 2 };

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

static int spawn_here(struct launch *launch, pid_t *pid)
{
    return posix_spawn(pid, launch->argv[0], &launch->files, &launch->attributes, launch->argv,
                       launch->environment);
}

static int spawn_and_exit(void *launch)
{
    return spawn_here(launch, &(pid_t){0});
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
    between->error = spawn_here(between->launch, &(pid_t){0});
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
    sigemptyset(&signals);
    posix_spawnattr_setsigmask(attributes, &signals);
    sigfillset(&signals);
    posix_spawnattr_setsigdefault(attributes, &signals);
    posix_spawnattr_setflags(attributes,
                             POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF | POSIX_SPAWN_SETSID);
}

static bool is_changed(const struct child *child, const char *entry)
{
    for (const char *const *change = child->environment; change && *change; change++) {
        size_t length = strcspn(*change, "=");
        if (strncmp(entry, *change, length) == 0 && entry[length] == '=')
            return true;
    }
    return child->detached && starts_with(entry, "LD_PRELOAD=");
}

/* NULL if memory ran out. */
static char **environment_of(const struct child *child)
{
    struct buffer list = {0};
    for (char **entry = environ; entry && *entry; entry++) {
        if (!is_changed(child, *entry))
            buffer_add(&list, entry, sizeof *entry);
    }
    for (const char *const *change = child->environment; change && *change; change++) {
        if (strchr(*change, '='))
            buffer_add(&list, change, sizeof *change);
    }
    buffer_add(&list, &(char *){NULL}, sizeof(char *));
    if (list.failed)
        buffer_free(&list);
    return (char **)(void *)list.data;
}

/* This and the next two give an errno. */
static int start_detached(struct launch *launch, int fd)
{
    struct go_between *between =
        plan_files(&launch->files, fd) ? memory_map(-1, sizeof *between) : NULL;
    if (!between)
        return errno == EMFILE ? EMFILE : ENOMEM;
    plan_signals(&launch->attributes);
    sigset_t all, before; /* the program's handlers must not run in the go-between */
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    pthread_mutex_lock(&lock);
    between->launch = launch;
    int error = getpid() == 1 ? spawn_grandchild(between) : spawn_orphan(between);
    pthread_mutex_unlock(&lock);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    return error;
}

static int start_program(struct child *child)
{
    struct launch launch = {.argv = (char *const *)child->argv,
                            .environment = environment_of(child)};
    if (!launch.environment)
        return ENOMEM;
    int error;
    posix_spawn_file_actions_init(&launch.files);
    posix_spawnattr_init(&launch.attributes);
    if (child->detached) {
        error = start_detached(&launch, child->fd);
    } else {
        posix_spawn_file_actions_adddup2(&launch.files, child->fd, STDOUT_FILENO);
        posix_spawn_file_actions_adddup2(&launch.files, child->fd, STDERR_FILENO);
        posix_spawn_file_actions_addopen(&launch.files, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
        posix_spawnattr_setflags(&launch.attributes, child->own_group ? POSIX_SPAWN_SETPGROUP : 0);
        error = posix_spawnp(&child->pid, *launch.argv, &launch.files, &launch.attributes,
                             launch.argv, launch.environment);
    }
    posix_spawnattr_destroy(&launch.attributes);
    posix_spawn_file_actions_destroy(&launch.files);
    free(launch.environment);
    return error;
}

static int start_function(struct child *child)
{
    pid_t pid = fork();
    if (pid == 0)
        _exit(child->detached && fork() != 0 ? 0 : child->function(child->context));
    if (pid < 0)
        return errno;
    if (child->detached)
        waitpid(pid, NULL, 0);
    else
        child->pid = pid;
    return 0;
}

int spawn_start(struct child *child, struct mpit_error *err)
{
    const char *name = child->function ? "a process" : *child->argv;
    int ends[2] = {-1, -1};
    if (child->captured && pipe2(ends, O_CLOEXEC) < 0)
        return FAIL(err, "cannot run %s: %s", name, strerror(errno));
    child->fd = child->captured ? ends[1] : child->fd;
    child->deadline = clock_ns() + (int64_t)(child->seconds * 1e9);
    int error = child->function ? start_function(child) : start_program(child);
    if (child->captured) {
        close(ends[1]);
        child->fd = ends[0];
        if (error)
            close(ends[0]);
    }
    errno = error;
    return error ? FAIL(err, "cannot run %s: %s", name, strerror(error)) : 0;
}

static bool is_late(const struct child *child)
{
    return (child->interrupted && *child->interrupted) || clock_ns() > child->deadline;
}

/* False at the end of the output, or of the waiting. */
static bool read_more(struct child *child)
{
    char block[4096];
    while (child->captured && !is_late(child)) {
        int wait = (int)GREATER((child->deadline - clock_ns()) / NS_PER_MS, 1);
        int ready = poll(&(struct pollfd){child->fd, POLLIN, 0}, 1, wait);
        ssize_t got = ready > 0 ? read(child->fd, block, sizeof block) : -1;
        if (got > 0)
            buffer_add(&child->output, block, (size_t)got);
        if (got >= 0 || (ready && errno != EINTR))
            return got > 0;
    }
    return false;
}

const char *spawn_line(struct child *child)
{
    do {
        size_t left = child->output.size - child->taken;
        char *line = left ? child->output.data + child->taken : NULL;
        char *end = left ? memchr(line, '\n', left) : NULL;
        if (end) {
            *end = '\0';
            child->taken += (size_t)(end - line) + 1;
            return line;
        }
    } while (read_more(child));
    return NULL;
}

/* SIGTERM comes first, since only a launcher knows where its ranks are. */
bool spawn_finish(struct child *child)
{
    int status = child->detached ? 0 : -1;
    pid_t target = child->own_group ? -child->pid : child->pid;
    while (read_more(child))
        ;
    child->given_up = child->detached && is_late(child);
    while (!child->detached && waitpid(child->pid, &status, WNOHANG) == 0) {
        if (child->given_up ? clock_ns() > child->deadline : is_late(child)) {
            kill(target, child->given_up ? SIGKILL : SIGTERM);
            child->deadline = clock_ns() + GRACE_SECONDS * NS_PER_S;
            child->given_up = true;
        }
        sleep_ns(child->captured ? NS_PER_MS : 5 * NS_PER_MS);
    }
    if (child->captured)
        close(child->fd);
    return status == 0 && !child->given_up;
}

bool spawn_run(struct child *child)
{
    return spawn_start(child, NULL) == 0 && spawn_finish(child);
}

int spawn_explain_silence(const char *path, struct mpit_error *err)
{
    const char *argv[] = {"/bin/sh", "-c", "exec \"$0\" --version 2>&3", path, NULL};
    struct child child = {
        .argv = argv, .detached = true, .captured = true, .seconds = COMPLAINT_SECONDS};
    spawn_run(&child);
    const char *why = buffer_text(&child.output);
    why += starts_with(why, path) ? strlen(path) : 0;
    why += strspn(why, ": ");
    why = *why ? why : "mpit-doctor may say why";
    error_set(err, "%s did not start (%.*s)", basename(path), (int)strcspn(why, "\n"), why);
    buffer_free(&child.output);
    return -1;
}

static volatile pid_t receiver;

/* The terminal's interrupt reaches the child by itself; it must not get it twice. */
static void pass_on(int number, siginfo_t *about, void *context)
{
    (void)context;
    if (receiver > 0 && !(number == SIGINT && about->si_code == SI_KERNEL))
        kill(receiver, number);
}

void spawn_pass_signals(pid_t child)
{
    static const int passed_on[] = {SIGINT, SIGTERM, SIGHUP, SIGUSR1, SIGUSR2};
    receiver = child;
    for (size_t i = 0; i < COUNT_OF(passed_on); i++)
        sigaction(passed_on[i],
                  &(struct sigaction){.sa_sigaction = pass_on, .sa_flags = SA_SIGINFO}, NULL);
}
