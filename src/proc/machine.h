/* The host's cores, how they were used, and the calling process's CPU quota. Each function reads
 * /proc and /sys below `root`, which is "" outside tests. */
#ifndef MPIT_PROC_MACHINE_H
#define MPIT_PROC_MACHINE_H

#include <limits.h>

#include "util/cpus.h"

/* Adds those of `cpus` that each core has, as "0,4 1,5". It adds nothing if it cannot tell. */
void machine_cores(struct buffer *out, const char *root, const struct cpus *cpus);

struct numa_nodes {
    size_t count;
    struct numa_node {
        int number;
        struct cpus cpus;
    } * rows;
};

/* The caller frees the rows. */
struct numa_nodes machine_numa_nodes(const char *root);

/* Seconds since boot, by CPU. */
struct cpu_times {
    struct cpus known;
    double idle[MOST_CPUS], stolen[MOST_CPUS];
};

void machine_cpu_times(struct cpu_times *times, const char *root);

/* The tightest of those on the process's cgroup and its ancestors, in version 1 or 2. */
struct quota {
    double cpus; /* NAN if there is none */
    char folder[PATH_MAX];
};

void machine_quota(struct quota *quota, const char *root);
/* Since the cgroup was made, summed over CPUs; or NAN. */
double machine_throttled_seconds(const struct quota *quota);

#endif
