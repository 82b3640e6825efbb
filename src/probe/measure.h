/* The runs that mpit-probe makes, and what it takes from them. */
#ifndef MPIT_PROBE_MEASURE_H
#define MPIT_PROBE_MEASURE_H

#include "probe/run.h"

struct probe {
    struct runner runner;
    struct report library;
    struct plugin plugin;
    const char *pattern; /* a glob */
    bool own_program;    /* the command is the user's, and not the built-in workload */
    bool can_watch;      /* the kernel allows watchpoints */
    bool timeout_is_fixed;
    struct measured seen; /* the result */
};

/* Fails if the command fails with nothing watched, or on an interrupt; `seen` then has what was
 * measured so far. */
int probe_measure(struct probe *probe, struct mpit_error *err);

#endif
