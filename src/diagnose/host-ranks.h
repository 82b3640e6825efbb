/* For the checks of placement: one host's busy ranks, and the CPUs that they may run on. */
#ifndef MPIT_DIAGNOSE_HOST_RANKS_H
#define MPIT_DIAGNOSE_HOST_RANKS_H

#include "diagnose/check.h"
#include "util/cpus.h"

struct placed {
    const struct rank *row;
    struct cpus cpus; /* of its busy threads */
    int first_cpu;
    bool explained; /* a finding has it already */
};

struct host_ranks {
    const struct machine *host; /* with every figure unknown if the job has no row for it */
    struct placed *rows;
    size_t count;
};

/* Some of a host's ranks, added up. A share is of the time that was measured. */
struct rank_group {
    const struct machine *host;
    struct rank_list ranks;
    struct cpus cpus;
    int64_t count, threads, most_threads;
    double wait, most_wait;  /* the mean and the greatest share, of each rank's busiest thread */
    double running, waiting; /* how many busy threads were doing so, on average */
    double switches;         /* each second */
    double mpi_calls;        /* each second, on the rank that made fewest */
    bool rebound;
    /* For ranks that lacked a CPU through no fault of the job's: the shares of time that a quota
     * and a hypervisor took, and how many CPUs other processes kept busy. */
    double throttled, stolen, others;
};

/* The share of its time for which a rank's busiest thread had no CPU; NAN if that is unknown. */
double rank_wait_share(const struct rank *rank);
/* Calls `visit` for each host on which `is_worth_a_look` is true of some rank. */
void host_ranks_visit(struct report *job,
                      bool (*is_worth_a_look)(const struct rank *, const struct machine *),
                      void (*visit)(struct host_ranks *host, void *context), void *context);
/* Adds up the unexplained ranks that may run nowhere but on `cpus`. The caller frees `ranks`. */
struct rank_group host_ranks_within(const struct host_ranks *host, const struct cpus *cpus);
void rank_group_add(struct rank_group *group, const struct placed *rank);

/* What a fix may give each rank on every host. Each is 0 if a host has too few, or is unknown. */
struct room {
    int64_t cores, cpus;
    const struct machine *tightest;
    int64_t its_cpus;
};

struct room room_for_each_rank(const struct report *job);
/* The CPUs of a host that a launch line can reach. */
struct cpus host_usable_cpus(const struct report *job, const struct machine *host);
/* "CPU 3" or "CPUs 0-3,8" */
const char *cpus_phrase(struct report *job, const struct cpus *cpus);

#endif
