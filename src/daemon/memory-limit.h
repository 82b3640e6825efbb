/* Whether the kernel has killed a process of a rank's cgroup for lack of memory. */
#ifndef MPIT_DAEMON_MEMORY_LIMIT_H
#define MPIT_DAEMON_MEMORY_LIMIT_H

#include "model/report.h"

struct memory_limit {
    const char *counter; /* the file that counts those kills; NULL if there is none */
    int64_t bytes;       /* the tightest on the cgroup and those above it, or UNKNOWN */
};

/* `cgroups` is the text of /proc/PID/cgroup, of version 1 or 2. `root` is "" outside tests. */
struct memory_limit memory_limit_find(struct report *text, const char *cgroups, const char *root);
/* Since the cgroup was made, or UNKNOWN. */
int64_t memory_limit_kills(const struct memory_limit *limit);

#endif
