/* All of a library's control variables, as rows. The caller has opened MPI_T. */
#ifndef MPIT_MPI_T_CATALOG_H
#define MPIT_MPI_T_CATALOG_H

#include "core/plugin.h"
#include "core/report.h"

/* Adds a `variable` row for each. Without `described`, only names and values are filled in. */
void catalog_list(struct report *report, const struct plugin *plugin, bool described);

#endif
