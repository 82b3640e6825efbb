/* What lib/mpit/inspect-ABI.so offers to the programs that load it. They know no mpi.h, and run
 * only as throw-away processes, never inside a user's real job. */
#ifndef MPIT_INSPECT_MODULE_H
#define MPIT_INSPECT_MODULE_H

#include "core/plugin.h"
#include "core/report.h"

struct inspect_module {
    /* Opens MPI_T and adds the library's variables. One that crashes becomes a note. */
    int (*list)(struct report *report, const struct plugin *plugin, struct mpit_error *err);
};

extern __attribute__((visibility("default"))) const struct inspect_module mpit_inspect_module;

#endif
