/* Stopping threads with ptrace, for just long enough to read their registers. Neither they nor
 * their parents get a signal, and if this process dies, they go on. It must have no children. */
#ifndef MPIT_DAEMON_STOP_H
#define MPIT_DAEMON_STOP_H

#include <sys/types.h>

#include "symbols/snapshot.h"

#ifdef __x86_64__
#define STOP_KNOWS_REGISTERS true
#else
#define STOP_KNOWS_REGISTERS false
#endif

struct stop {
    pid_t pid;
    int signal;         /* that was on its way to the thread */
    bool has_registers; /* not if the thread has ended */
    struct registers registers;
};

/* Fails with errno. */
int stop_ask(pid_t pid);
/* Waits until `deadline`, a clock_ns(), for any thread that was asked. stop_end() must follow. */
bool stop_await(struct stop *stop, int64_t deadline);
void stop_end(const struct stop *stop);

#endif
