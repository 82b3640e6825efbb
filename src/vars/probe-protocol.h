/* Between mpit-probe and the ranks that it starts. They share a folder, which $MPIT_PROBE names.
 *
 * mpit-probe leaves files todo.0, todo.1... there, each with the names of up to PROBE_BATCH
 * variables. A rank takes one by renaming it to taken.N, and after MPI_Finalize writes done.N,
 * a table as in measured.h. A variable that it could not watch has no row. */
#ifndef MPIT_VARS_PROBE_PROTOCOL_H
#define MPIT_VARS_PROBE_PROTOCOL_H

#include <stddef.h>

#define PROBE_FOLDER "MPIT_PROBE"
/* If set, rank 0 watches nothing and writes done.0: each variable that a running job has, and
 * whether MPI_T refuses to write it. */
#define PROBE_SURVEY "MPIT_PROBE_SURVEY"
/* If set, the workload goes on to change this variable, and fails if a result is then wrong. */
#define PROBE_TRIAL "MPIT_PROBE_TRIAL"

enum { PROBE_BATCH = 4 }; /* a thread's hardware watchpoints, on x86-64 and on most of Arm */

enum phase {
    PHASE_NONE, /* mpit's own accesses */
    PHASE_INIT,
    PHASE_COMM,
    PHASE_OBJECTS,
    PHASE_FIRST_CALLS,
    PHASE_CALLS,
    PHASE_FINALIZE,
    PHASE_COUNT
};

/* A descriptor that reads as the number of times that this thread has loaded or stored at the
 * address since, or -1 with errno set. */
int probe_watchpoint(const void *address, size_t size);

#endif
