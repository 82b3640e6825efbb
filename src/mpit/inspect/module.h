/* What lib/mpit/inspect-ABI.so offers to the programs that load it. They know no mpi.h, and run
 * only as throw-away processes, never inside a user's real job. */
#ifndef MPIT_INSPECT_MODULE_H
#define MPIT_INSPECT_MODULE_H

#include "model/report.h"
#include "vars/plugin.h"
#include "vars/probe-protocol.h"

struct inspect_module {
    /* Opens MPI_T and adds the library's variables. One that crashes becomes a note. */
    int (*list)(struct report *report, const struct plugin *plugin, struct mpit_error *err);
    /* Is one rank of mpit-probe's own job, from MPI_Init to MPI_Finalize. Gives an exit status. */
    int (*workload)(const struct plugin *plugin);

    /* For a rank of any other program: before MPI_Init, at each change of phase, and after
     * MPI_Finalize. watch_phase() gives the phase that ends. */
    void (*watch_begin)(const struct plugin *plugin);
    enum phase (*watch_phase)(enum phase phase);
    void (*watch_end)(void);
};

extern __attribute__((visibility("default"))) const struct inspect_module mpit_inspect_module;

#endif
