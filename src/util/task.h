/* Work that may never return, such as a call to a stalled file system, in a thread of its own.
 * Never for use in a rank. */
#ifndef MPIT_UTIL_TASK_H
#define MPIT_UTIL_TASK_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct task;

/* Calls run() on a copy of `data`. NULL, with errno, if there is no memory or thread for it. */
struct task *task_start(void (*run)(void *), const void *data, size_t size);
/* The clock_ns() at which it was started. */
int64_t task_started(const struct task *task);
/* If *task returns by `deadline`, a clock_ns(), this copies its data back, frees it, sets it to
 * NULL and gives true. A task that is NULL already gives false. */
bool task_finish(struct task **task, void *data, int64_t deadline);

#endif
