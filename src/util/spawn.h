/* The one way to start another process. Describe it in a struct child, and leave the rest zero. */
#ifndef MPIT_UTIL_SPAWN_H
#define MPIT_UTIL_SPAWN_H

#include <signal.h>
#include <stdint.h>
#include <sys/types.h>

#include "util/buffer.h"

struct child {
    /* What it runs: a program, or a function in a copy of this process, which is not for ranks.
     * The function's result is the exit status, and of the options only `detached` applies. */
    const char *const *argv;
    int (*function)(void *context);
    void *context;

    /* Changes to the environment, ending with NULL: NAME=VALUE sets a name, and NAME removes it. */
    const char *const *environment;
    /* The caller gets no SIGCHLD, and wait() never sees it. A rank may start only such a program,
     * by its path; this holds even if the rank is a subreaper or process 1. The program gets
     * /dev/null for its standard streams, `fd` as descriptor 3, no other descriptor, default
     * signals, a session of its own, and no LD_PRELOAD. */
    bool detached;
    /* Any other program reads /dev/null, and writes its stdout and stderr here. */
    int fd;
    bool captured;  /* `fd` is a new pipe instead, which is read into `output` */
    bool own_group; /* it leads a process group, and is ended with all of that */
    double seconds; /* how long it is waited for */
    const volatile sig_atomic_t *interrupted; /* if not NULL, a flag that ends the waiting */

    /* Filled in. */
    pid_t pid;
    int64_t deadline;
    bool given_up;        /* it had not ended by the deadline, or by the interrupt */
    struct buffer output; /* the caller frees it */
    size_t taken;
};

int spawn_start(struct child *child, struct mpit_error *err);
/* The next line of captured output, valid until the next call. NULL when there will be no more. */
const char *spawn_line(struct child *child);
/* Reads the rest, waits until the deadline, and then ends the child unless it is detached. True
 * if it ended by itself and, as far as can be known, with status 0. */
bool spawn_finish(struct child *child);
/* Starts and finishes it. */
bool spawn_run(struct child *child);
/* From now on, the signals by which users and batch systems end or warn a job go to this process
 * instead, or with 0 to none. */
void spawn_pass_signals(pid_t child);

/* For one of our programs that was started and never answered: asks it for its version, to hear
 * what the loader has against it, such as a missing library. Sets the error, and returns -1. */
int spawn_explain_silence(const char *path, struct mpit_error *err);

#endif
