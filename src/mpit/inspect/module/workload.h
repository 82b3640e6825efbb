/* mpit-probe's own MPI program. */
#ifndef MPIT_INSPECT_WORKLOAD_H
#define MPIT_INSPECT_WORKLOAD_H

#include "vars/plugin.h"

/* Gives an exit status. A wrong result aborts the job. */
int workload_run(const struct plugin *plugin);

#endif
