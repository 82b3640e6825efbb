/* All of a library's variables, as rows. The caller has opened MPI_T. */
#ifndef MPIT_MPI_T_CATALOG_H
#define MPIT_MPI_T_CATALOG_H

#include "model/report.h"
#include "vars/plugin.h"

/* Adds a `variable` row for each control variable and a `pvar` row for each performance variable.
 * Without `described`, there are only the control variables' names and values.
 *
 * No library keeps a default once it is replaced, so `default_value` is mostly known only where
 * `source` is "default". `effect` is set only where the library says that it refuses writes. */
void catalog_list(struct report *report, const struct plugin *plugin, bool described);

/* What was seen to crash: asking about a variable, or only using it. */
enum hazard { HAZARD_NONE, HAZARD_USE, HAZARD_INFO };

/* The two halves of catalog_list(). `hazards` is by MPI_T index, or NULL. */
void catalog_list_except(struct report *report, const struct plugin *plugin, bool described,
                         const enum hazard *hazards);
void catalog_list_pvars(struct report *report, const struct plugin *plugin,
                        const enum hazard *hazards);

#endif
