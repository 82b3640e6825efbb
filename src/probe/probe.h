/* What mpit-probe does: it chooses the jobs to run, keeps what they measure, and reports it. */
#ifndef MPIT_PROBE_PROBE_H
#define MPIT_PROBE_PROBE_H

#include <stdbool.h>

struct probe_options {
    const char *pattern, *mpi, *launcher, *output;
    char **command; /* NULL for the built-in workload */
    double timeout; /* seconds for one run; 0 lets mpit-probe choose */
    bool json;
};

/* Gives the command's exit status. */
int probe_library(const struct probe_options *options);

#endif
