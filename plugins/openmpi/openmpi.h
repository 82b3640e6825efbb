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
extern const struct mpit_setting openmpi_components[], openmpi_rivals[], openmpi_clashes[];
extern const struct mpit_rename openmpi_removed_values[];
extern const struct mpit_gate openmpi_waivers[];
extern const struct mpit_window_pvars openmpi_window_pvars[];
extern const struct mpit_variable_set openmpi_untouchable_pvars[], openmpi_unwritable_pvars[],
    openmpi_open_ended[], openmpi_launcher_names[], openmpi_read_outside_ranks[],
    openmpi_unlisted[];

size_t openmpi_owners(const void *comm, struct mpit_setting *owners, size_t room);
void *openmpi_storage(int index, const void *handle);
bool openmpi_origin(int index, struct mpit_origin *origin);
bool openmpi_open_without_unused(void (*open_mpi_t)(void));
void openmpi_load_unused(void);
bool openmpi_twins_differ(const struct mpit_setting *variables, char *why, size_t room);
size_t openmpi_most_communicators(void);

#define OPENMPI_OPTIONAL_COMPONENTS                                                                \
    "acoll,adapt,cuda,fca,gpfs,han,hcoll,ibm,knem,lustre,ml,mxm,ofi,openib,pami,portals4,psm,"     \
    "psm2,rocm,smcuda,ucc,uct,ucx,ugni,usnic,xhc,xpmem,yalla"

/* The fields of struct mpit_plugin that any library built from Open MPI can use. */
#define OPENMPI_FAMILY_FIELDS                                                                      \
    .env_prefixes = (const char *const[]){"OMPI_MCA_", NULL}, .close_mpi_t = true,                 \
    .gates = openmpi_gates, .limits = openmpi_limits,                                              \
    .no_files = "OMPI_MCA_mca_base_param_files=none", .site_files = "*/openmpi-mca-params*.conf",  \
    .constant_scope_is_settable = true,                                                            \
    .why_no_pvars = "none of the components that offer them is in use",                            \
    .oversubscribe = "--oversubscribe", .origin = openmpi_origin,                                  \
    .open_without_unused = openmpi_open_without_unused, .load_unused = openmpi_load_unused,        \
    .fault_tolerance = "mpi_ft_enable", .unlists_closed_parts = true,                              \
    .untouchable_pvars = openmpi_untouchable_pvars, .unwritable_pvars = openmpi_unwritable_pvars,  \
    .window_pvars = openmpi_window_pvars, .open_ended = openmpi_open_ended,                        \
    .launcher_names = openmpi_launcher_names, .read_outside_ranks = openmpi_read_outside_ranks,    \
    .unlisted = openmpi_unlisted, .owners = openmpi_owners, .components = openmpi_components,      \
    .hands_calls_on = "han", .rivals = openmpi_rivals, .clashes = openmpi_clashes,                 \
    .waivers = openmpi_waivers, .optional_components = OPENMPI_OPTIONAL_COMPONENTS

/* The coll components that hand a call on, outermost first, and those that would run it in place
 * of tuned. */
#define OPENMPI_WRAPPING_COMPONENTS "monitoring,cuda,accelerator,sync,demo"
#define OPENMPI_RUNNING_COMPONENTS "han,hcoll,ucc,sm,adapt,xhc,acoll,fca,portals4"

#endif
