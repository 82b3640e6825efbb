/* Where a process's threads may run, and how long they ran and waited to. */
#ifndef MPIT_PROC_THREADS_H
#define MPIT_PROC_THREADS_H

#include <sys/types.h>

#include "util/cpus.h"

/* The threads' times at one moment, from which later readings count. */
struct threads_start {
    int64_t time; /* clock_ns() */
    uint32_t count;
    struct thread_times {
        int64_t id, run_ns, wait_ns, switches;
    } each[256];
};

/* A thread is busy if it ran, or was ready to, for a tenth of the time. The busiest is counted in
 * the last four fields even if it was not. */
struct threads_reading {
    int64_t ns;      /* since the start */
    int32_t count;   /* 0 if nothing could be read */
    int32_t busy;    /* -1 if the kernel keeps no times */
    int64_t wait_ns; /* of the busiest */
    struct cpus cpus;
    int64_t busy_run_ns, busy_wait_ns, busy_switches;
    struct cpus busy_cpus;
};

/* Of the calling process. The reading has only its threads' count and CPUs. */
void threads_start(struct threads_start *start, struct threads_reading *reading);
/* `folder` is the process's in /proc, and `pid` its number here, or 0. `start` is not trusted. */
void threads_read(struct threads_reading *reading, int folder, pid_t pid,
                  const struct threads_start *start);
void threads_read_own(struct threads_reading *reading, const struct threads_start *start);

#endif
