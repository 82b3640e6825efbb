/* The rows that say what a job ran with, and on what. rows.h has the conventions. */
#ifndef MPIT_MODEL_ROWS_CONTEXT_H
#define MPIT_MODEL_ROWS_CONTEXT_H

#include <stdbool.h>
#include <stdint.h>

#include "model/states.h"

/* One value of an environment variable. A variable whose value differs between ranks has a row for
 * each value, and a row with no value for the ranks that lack it. */
struct env_variable {
    const char *name, *value;
    const char *ranks;   /* that have this value, as "0-2,5"; NULL if all do */
    const char *read_by; /* the objects that asked for it, joined by commas */
    enum use use;
    const char *nearest; /* for an unread one: a similar name that was asked for */
    const char *why;     /* the evidence for `use`, as a phrase */
    bool by_launcher;    /* the launcher or mpit made it for this run, so a replay must not */
    bool by_script;      /* the script that mpit-run started set it, so a replay cannot change it */
    int64_t rank_count;  /* of `ranks`, whose text ends with ",..." if it is very long */
    bool varies;         /* these ranks have several rare values, of which `value` is one */
};

/* The program, a library that it ran with, or a loaded environment module. */
struct software {
    const char *role; /* program, mpi, ucx, libfabric or module */
    const char *name, *path, *version, *build_id;
    const char *ranks; /* that have this one; NULL if all do */
};

/* One host of the job. CPUs are hardware threads, in lists such as "0-3,8". */
struct machine {
    const char *host;
    const char *cpus;         /* those that the job may use */
    const char *cores;        /* the CPUs of each core, joined by spaces: "0,4 1,5" */
    double cpu_quota;         /* the cgroup's, in CPUs */
    double throttled_seconds; /* for which that quota held the job back, summed over CPUs */
    int64_t ranks;
    double seconds;                      /* that the throttling and the next two are about */
    double idle_seconds, stolen_seconds; /* summed over the CPUs of the ranks' busy threads */

    /* The evidence for the `transports` rows. The first seven are from one moment. */
    int64_t sent_messages, sent_bytes; /* by MPI calls; see transports_sent_share() */
    int64_t tcp_connections;           /* that the library accepted; the next four are theirs */
    int64_t tcp_local_bytes, tcp_local_segments, tcp_remote_bytes, tcp_remote_segments;
    int64_t shared_bytes;             /* of memory, mapped by the rank that mapped least */
    const char *adapter;              /* a network device that a rank mapped, below /dev */
    int64_t rdma_packets, rdma_bytes; /* sent by all ports, for any job */
    const char *single_copy;          /* "allowed", or why one rank may not read another's memory */

    const char *launcher_cpus; /* those that the process which started the ranks may use */
    const char *idle_cpus;     /* those that were idle for three quarters of the time */
};

/* What carried the job's bytes. */
struct transport {
    const char *name;    /* shared-memory, tcp or rdma; unknown if the evidence does not tell */
    const char *between; /* ranks-of-a-host or hosts */
    const char *evidence;
    int64_t bytes;
};

#endif
