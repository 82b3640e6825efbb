/* A rank's registers are found in the least intrusive way that works. In MPI, they are in its page.
 * While it is blocked, the kernel shows them. Only a rank that runs its own code is stopped. */
#include "daemon/capture.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "daemon/process.h"
#include "daemon/stop.h"
#include "util/base.h"
#include "util/spawn.h"

/* A stop can cut a blocking write short, so a thread must first run this long without blocking. */
#define STEADY_RUN (2 * NS_PER_MS)
#define LONGEST_WAIT_FOR_CPU (150 * NS_PER_MS)
#define LONGEST_LOOK (400 * NS_PER_MS)
#define LONGEST_STOPPING NS_PER_S
#define CAPTURE_SECONDS 3
#define UNWIND_SECONDS 30

struct target {
    const struct member *member;
    uint32_t id;
    int memory, error; /* the descriptor, or why there is none */
    enum { TARGET_LOOKING, TARGET_STEADY, TARGET_DONE } state;
    int64_t blocks, ran_ns, since; /* when it was first seen with that many voluntary switches */
};

struct session {
    const struct host *host;
    struct target *targets;
    int snapshots, output;
};

static struct snapshot snapshot;

const struct thread_state *member_thread(const struct member *member)
{
    const struct thread_state *found = NULL;
    for (uint32_t i = 0, threads = member_threads(member); i < threads; i++) {
        const struct thread_state *thread = &member->page->threads[i].now;
        if (thread->call != CALL_NONE)
            return thread;
        found = found || !thread->caller ? found : thread;
    }
    return found;
}

static void give_up(const struct session *session, struct target *target, const char *why)
{
    target->state = TARGET_DONE;
    if (why)
        dprintf(session->output, "%u\tnote\t%s\n", target->id, why);
}

static int64_t status_figure(const struct target *target, const char *name)
{
    struct buffer status = {0};
    process_read(&status, target->member->proc_fd, "status");
    const char *line = strstr(buffer_text(&status), name);
    int64_t figure = line ? strtoll(line + strlen(name), NULL, 10) : -1;
    buffer_free(&status);
    return figure;
}

/* NULL for a rank that has only ended. */
static const char *explain_refusal(const struct target *target, int error)
{
    struct buffer setting = {0};
    struct stat memory;
    if (status_figure(target, "\nVmSize:") < 0 && target->member->proc_fd >= 0)
        return NULL;
    if (error != EPERM && error != EACCES && error != ENOSYS)
        return "its folder in /proc could not be read";
    if (status_figure(target, "\nTracerPid:") > 0)
        return "a debugger or tracer is attached; detach it to allow reading the stack";
    if (fstatat(target->member->proc_fd, "mem", &memory, 0) == 0 && memory.st_uid != geteuid())
        return "the process is not dumpable; to allow reading the stack, run it without setuid, "
               "file capabilities or PR_SET_DUMPABLE";
    buffer_read_file(&setting, "/proc/sys/kernel/yama/ptrace_scope", 64);
    long scope = strtol(buffer_text(&setting), NULL, 10);
    buffer_free(&setting);
    if (scope == 1)
        return "ptrace is denied by kernel.yama.ptrace_scope=1; to allow it, start the job with "
               "MPIT_PTRACE=1";
    if (scope > 1)
        return "ptrace is denied by kernel.yama.ptrace_scope; to allow it, have root set that to 0";
    return "ptrace is denied by a seccomp filter or a security module; in a container, allow it "
           "with --cap-add=SYS_PTRACE";
}

/* The word below the stack pointer comes too: in a call, it is the return address. */
static bool copy_stack(const struct target *target, const struct registers *registers)
{
    snapshot.id = target->id;
    snapshot.folder = target->member->proc_fd;
    snapshot.memory = target->memory;
    snapshot.registers = *registers;
    snapshot.start = registers->values[REGISTER_SP] - sizeof(uint64_t);
    ssize_t size = pread(target->memory, snapshot.stack, SNAPSHOT_BYTES, (off_t)snapshot.start);
    snapshot.size = (uint64_t)GREATER(size, 0);
    return size > 0;
}

static void keep(const struct session *session, struct target *target)
{
    target->state = TARGET_DONE;
    if (write(session->snapshots, &snapshot, sizeof snapshot) != sizeof snapshot)
        _exit(1);
}

static struct registers registers_at(uint64_t sp, uint64_t pc, bool is_exact)
{
    struct registers registers = {.is_exact = is_exact};
    register_set(&registers, REGISTER_SP, sp);
    register_set(&registers, REGISTER_PC, pc);
    return registers;
}

/* What lies above an MPI call does not change until it returns. Gives the call, or CALL_NONE. */
static uint32_t copy_in_mpi(const struct target *target)
{
    const volatile struct thread_state *thread = member_thread(target->member);
    uint32_t call = thread ? thread->call : CALL_NONE;
    if (call == CALL_NONE || call >= CALL_COUNT)
        return CALL_NONE;
    uint64_t sp = thread->stack, pc = thread->caller;
    struct registers registers = registers_at(sp, pc, false);
    bool is_whole = copy_stack(target, &registers) && !memcmp(snapshot.stack, &pc, sizeof pc) &&
                    thread->call == call && thread->stack == sp && thread->caller == pc;
    return is_whole ? call : CALL_NONE;
}

static void keep_in_call(const struct session *session, struct target *target, uint32_t call)
{
    if (call != CALL_NONE)
        dprintf(session->output, "%u\tcall\t%s\n", target->id, call_types[call].name);
    keep(session, target);
}

/* The file says "running", or ends with the stack pointer and the PC. */
static bool copy_blocked(const struct target *target)
{
    struct buffer before = {0}, after = {0};
    process_read(&before, target->member->proc_fd, "syscall");
    const char *pc = strrchr(buffer_text(&before), ' ');
    const char *sp = pc ? memrchr(before.data, ' ', (size_t)(pc - before.data)) : NULL;
    struct registers registers =
        registers_at(sp ? strtoull(sp, NULL, 16) : 0, sp ? strtoull(pc, NULL, 16) : 0, true);
    bool is_whole = sp && copy_stack(target, &registers) &&
                    process_read(&after, target->member->proc_fd, "syscall") == 0 &&
                    same(before.data, after.data);
    buffer_free(&before);
    buffer_free(&after);
    return is_whole;
}

static bool runs_steadily(struct target *target, int64_t now)
{
    struct buffer times = {0};
    process_read(&times, target->member->proc_fd, "schedstat");
    int64_t ran_ns = strtoll(buffer_text(&times), NULL, 10);
    int64_t blocks = status_figure(target, "\nvoluntary_ctxt_switches:");
    buffer_free(&times);
    if (!target->since || blocks != target->blocks) {
        target->since = now;
        target->blocks = blocks;
        target->ran_ns = ran_ns;
    }
    /* The kernel adds to that time only now and then, so some of it may be from before. */
    return (ran_ns - target->ran_ns >= STEADY_RUN && now - target->since >= 2 * STEADY_RUN) ||
           now - target->since >= LONGEST_WAIT_FOR_CPU;
}

/* False once no target needs another look. */
static bool look_at_all(const struct session *session, bool for_last_time)
{
    bool again = false;
    for (size_t i = 0; i < session->host->count; i++) {
        struct target *target = &session->targets[i];
        if (target->state == TARGET_DONE)
            continue;
        uint32_t call = copy_in_mpi(target);
        if (call != CALL_NONE || copy_blocked(target))
            keep_in_call(session, target, call);
        else if (runs_steadily(target, clock_ns()))
            target->state = TARGET_STEADY;
        else if (for_last_time)
            give_up(session, target,
                    "it kept making system calls that a stop could cut short; ask again");
        else
            target->state = TARGET_LOOKING;
        again |= target->state == TARGET_LOOKING;
    }
    return again;
}

static void take_stopped(const struct session *session, struct stop *stop)
{
    for (size_t i = 0; i < session->host->count; i++) {
        struct target *target = &session->targets[i];
        if (target->state != TARGET_STEADY || target->member->pid != stop->pid)
            continue;
        uint32_t call = stop->has_registers ? copy_in_mpi(target) : CALL_NONE;
        bool copied =
            call != CALL_NONE || (stop->has_registers && copy_stack(target, &stop->registers));
        stop_end(stop);
        if (copied)
            keep_in_call(session, target, call);
        else
            give_up(session, target, NULL);
        return;
    }
    stop_end(stop);
}

/* A thread stops only once it has a CPU, so all are asked first, and each goes on at once. */
static void stop_the_rest(const struct session *session)
{
    size_t awaited = 0;
    struct stop stop;
    for (size_t i = 0; i < session->host->count; i++) {
        struct target *target = &session->targets[i];
        const struct member *member = target->member;
        if (target->state != TARGET_STEADY)
            continue;
        if (member->pid <= 0)
            give_up(session, target,
                    "it runs in another PID namespace than mpitd; to allow reading the stack, give "
                    "the job's containers one namespace");
        else if (!process_exists(member->proc_fd)) /* its pid may be another's by now */
            give_up(session, target, NULL);
        else if (stop_ask(member->pid) < 0)
            give_up(session, target, explain_refusal(target, errno));
        else
            awaited++;
        for (; awaited && stop_await(&stop, 0); awaited--)
            take_stopped(session, &stop);
    }
    for (int64_t end = clock_ns() + LONGEST_STOPPING; awaited && stop_await(&stop, end); awaited--)
        take_stopped(session, &stop);
}

/* Its end lets go of every thread. SIGKILL ends even a process that somebody has stopped. */
static bool limit_life(time_t seconds)
{
    timer_t timer;
    struct sigevent event = {.sigev_notify = SIGEV_SIGNAL, .sigev_signo = SIGKILL};
    return timer_create(CLOCK_MONOTONIC, &event, &timer) == 0 &&
           timer_settime(timer, 0, &(struct itimerspec){.it_value = {seconds, 0}}, NULL) == 0;
}

static int copy_stacks(void *context)
{
    const struct session *session = context;
    if (!limit_life(CAPTURE_SECONDS))
        return 1;
    for (size_t i = 0; i < session->host->count; i++) {
        struct target *target = &session->targets[i];
        if (target->member->gone || target->memory < 0)
            give_up(session, target,
                    target->member->gone ? NULL : explain_refusal(target, target->error));
        else if (!STOP_KNOWS_REGISTERS)
            give_up(session, target, "mpit can unwind stacks only on x86-64");
    }
    for (int64_t end = clock_ns() + LONGEST_LOOK; look_at_all(session, clock_ns() > end);)
        sleep_ns(NS_PER_MS / 2);
    stop_the_rest(session);
    return 0;
}

static int copy_and_unwind(void *context)
{
    struct session *session = context;
    const struct host *host = session->host;
    char path[PATH_MAX];
    prctl(PR_SET_NAME, "mpitd-stacks");
    setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
    signal(SIGTERM, SIG_IGN); /* at a time limit, this is the last chance */
    alarm(UNWIND_SECONDS);
    session->targets = calloc(host->count, sizeof *session->targets);
    session->snapshots = memfd_create("snapshots", 0);
    if (!session->targets || session->snapshots < 0)
        return 1;
    for (size_t i = 0; i < host->count; i++) {
        const struct member *member = &host->members[i];
        int memory = openat(member->proc_fd, "mem", O_RDONLY);
        session->targets[i] = (struct target){member, (uint32_t)i, memory, errno, .since = 0};
        fcntl(member->proc_fd, F_SETFD, 0);
    }
    struct child copier = {.function = copy_stacks, .context = session};
    if (spawn_start(&copier, NULL) < 0)
        return 1;
    waitpid(copier.pid, NULL, 0);
    if (lseek(session->snapshots, 0, SEEK_CUR) > 0 && lseek(session->snapshots, 0, SEEK_SET) == 0 &&
        dup2(session->snapshots, STDIN_FILENO) >= 0 && dup2(session->output, STDOUT_FILENO) >= 0 &&
        path_in_tree(path, "lib/mpit/unwind", NULL) == 0)
        execl(path, path, "snapshots", NULL);
    return 1;
}

void capture_start(struct capture *capture, const struct host *host)
{
    struct session session = {host, .output = memfd_create("stacks", MFD_CLOEXEC)};
    struct child child = {.function = copy_and_unwind, .context = &session};
    if (session.output >= 0 && spawn_start(&child, NULL) < 0)
        close(session.output);
    *capture = (struct capture){child.pid, session.output};
}

bool capture_finish(struct capture *capture, struct buffer *lines)
{
    char path[64];
    if (!capture->pid)
        return true;
    if (waitpid(capture->pid, NULL, WNOHANG) == 0)
        return false;
    snprintf(path, sizeof path, "/proc/self/fd/%d", capture->output);
    buffer_read_file(lines, path, 256 << 20);
    close(capture->output);
    capture->pid = 0;
    return true;
}
