#include "daemon/stop.h"

#include <errno.h>
#include <signal.h>
#include <sys/ptrace.h>
#include <sys/syscall.h>
#include <sys/user.h>
#include <sys/wait.h>

#include "util/base.h"

/* The kernel's own code for: make the call again, unless a signal handler runs first. */
#define ERESTARTNOHAND 514

int stop_ask(pid_t pid)
{
    sigset_t child;
    sigemptyset(&child);
    sigaddset(&child, SIGCHLD);
    sigprocmask(SIG_BLOCK, &child, NULL);
    if (ptrace(PTRACE_SEIZE, pid, NULL, NULL) < 0)
        return -1;
    ptrace(PTRACE_INTERRUPT, pid, NULL, NULL);
    return 0;
}

#ifdef __x86_64__
/* A few calls, such as epoll_wait, fail with EINTR after any stop. The thread may have entered one
 * just now, and must not see an error that it would not have had. */
static bool read_registers(pid_t pid, struct registers *registers)
{
    struct user_regs_struct r;
    if (ptrace(PTRACE_GETREGS, pid, NULL, &r) < 0)
        return false;
    if ((long)r.orig_rax >= 0 && r.orig_rax != SYS_close && (long)r.rax == -EINTR)
        syscall(SYS_ptrace, PTRACE_POKEUSER, pid, offsetof(struct user, regs.rax),
                -(long)ERESTARTNOHAND);
    *registers = (struct registers){{r.rax, r.rdx, r.rcx, r.rbx, r.rsi, r.rdi, r.rbp, r.rsp, r.r8,
                                     r.r9, r.r10, r.r11, r.r12, r.r13, r.r14, r.r15, r.rip},
                                    (1U << REGISTER_COUNT) - 1,
                                    true};
    return true;
}
#else
static bool read_registers(pid_t pid, struct registers *registers)
{
    (void)pid, (void)registers;
    return false;
}
#endif

/* WNOWAIT leaves a signal with the thread, so that it is delivered even if this process dies. */
bool stop_await(struct stop *stop, int64_t deadline)
{
    sigset_t child;
    sigemptyset(&child);
    sigaddset(&child, SIGCHLD);
    siginfo_t about = {0};
    while (waitid(P_ALL, 0, &about, WSTOPPED | WEXITED | WNOHANG | WNOWAIT | __WALL) == 0 &&
           !about.si_pid) {
        int64_t left = deadline - clock_ns();
        if (left <= 0)
            return false;
        sigtimedwait(&child, NULL, &(struct timespec){left / NS_PER_S, left % NS_PER_S});
    }
    bool is_stopped = about.si_code == CLD_TRAPPED;
    *stop = (struct stop){about.si_pid, .signal = about.si_status >> 8 ? 0 : about.si_status};
    stop->has_registers = is_stopped && read_registers(stop->pid, &stop->registers);
    return stop->pid;
}

/* The parent hears of a traced thread's end only after its tracer has. */
void stop_end(const struct stop *stop)
{
    if (syscall(SYS_ptrace, PTRACE_DETACH, stop->pid, 0L, (long)stop->signal) < 0)
        waitpid(stop->pid, NULL, __WALL);
}
