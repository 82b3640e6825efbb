/* The tables that this plugin's files share. */
#ifndef MPIT_PLUGINS_OPENMPI_H
#define MPIT_PLUGINS_OPENMPI_H

#include "mpit-plugin.h"

extern const struct mpit_algorithm openmpi_algorithms[];
extern const struct mpit_parameter openmpi_parameters[];
extern const struct mpit_tunable openmpi_tunables[];
extern const struct mpit_restriction openmpi_restrictions[];
extern const struct mpit_rule openmpi_rules[];
extern const struct mpit_gate openmpi_gates[];
extern const struct mpit_limit openmpi_limits[];
extern const struct mpit_rename openmpi_renames[];
extern const struct mpit_cause openmpi_causes[];
extern const struct mpit_candidate openmpi_candidates[];
extern const struct mpit_part openmpi_parts[];

void *openmpi_storage(int index, const void *handle);
bool openmpi_origin(int index, struct mpit_origin *origin);
bool openmpi_open_without_unused(void (*open_mpi_t)(void));
void openmpi_load_unused(void);
bool openmpi_twins_differ(const struct mpit_setting *variables, char *why, size_t room);
size_t openmpi_most_communicators(void);

/* The coll components that hand a call on, outermost first, and those that would run it in place
 * of tuned. */
#define OPENMPI_WRAPPING_COMPONENTS "monitoring,cuda,accelerator,sync,demo"
#define OPENMPI_RUNNING_COMPONENTS "han,hcoll,ucc,sm,adapt,xhc,acoll,fca,portals4"

#endif
