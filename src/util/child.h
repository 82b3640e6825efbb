/* Another program, whose output is read a line at a time and which is never waited on for long. */
#ifndef MPIT_UTIL_CHILD_H
#define MPIT_UTIL_CHILD_H

#include <stdint.h>
#include <sys/types.h>

#include "util/buffer.h"

struct child {
    pid_t pid;
    int fd;
    int64_t deadline;
    struct buffer output; /* stdout and stderr together */
    size_t taken;
};

int child_start(struct child *child, const char *const *argv, int seconds, struct mpit_error *err);
/* Valid until the next call. NULL at the end, after the deadline, or after a caught signal. */
const char *child_line(struct child *child);
/* Gives it until its deadline, ends it if it must, and frees it. True if it exited with 0. */
bool child_finish(struct child *child);

/* All three: adds the program's output. */
bool child_run(struct buffer *output, const char *const *argv);

#endif
