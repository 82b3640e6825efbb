/* What MPICH has in common with the libraries that are built from it. */
#ifndef MPIT_PLUGINS_MPICH_FAMILY_H
#define MPIT_PLUGINS_MPICH_FAMILY_H

#include "mpit-plugin.h"

extern const struct mpit_algorithm mpich_algorithms[];
extern const struct mpit_parameter mpich_parameters[];
extern const struct mpit_tunable mpich_tunables[];
extern const struct mpit_restriction mpich_restrictions[];
extern const struct mpit_restriction mpich_layouts[];
extern const struct mpit_rule mpich_rules[];
extern const struct mpit_gate mpich_gates[];
extern const struct mpit_limit mpich_limits[];
extern const struct mpit_rename mpich_renames[];
extern const struct mpit_cause mpich_causes[];
extern const struct mpit_candidate mpich_candidates[];
extern const struct mpit_part mpich_parts[];
extern const struct mpit_variable_set mpich_launcher_names[];

bool mpich_choices(const char *name, const char *description, char *choices, size_t room);
void *mpich_storage(int index, const void *handle);

/* The fields of struct mpit_plugin for a library of the family that mpit has never run on. */
#define MPICH_RELATIVE_FIELDS                                                                      \
    .restrictions = mpich_restrictions, .lacks_fallback = ":4", .choices = mpich_choices,          \
    .limits = mpich_limits, .launcher_names = mpich_launcher_names, .strings_are_copies = true,    \
    .strict_environment = true, .fault_tolerance = "MPIR_CVAR_ENABLE_FT"

/* Those that are the same in MPICH and MVAPICH. */
#define MPICH_FAMILY_FIELDS                                                                        \
    .algorithms = mpich_algorithms, .parameters = mpich_parameters, .tunables = mpich_tunables,    \
    .layouts = mpich_layouts, .restrictions = mpich_restrictions, .choices = mpich_choices,        \
    .storage = mpich_storage, .inherited_rules = mpich_rules, .gates = mpich_gates,                \
    .limits = mpich_limits, .needs_waived_by = {"MPIR_CVAR_DEVICE_COLLECTIVES", "none"},           \
    .launcher_names = mpich_launcher_names, .strings_are_copies = true, .parts = mpich_parts,      \
    .strict_environment = true, .fault_tolerance = "MPIR_CVAR_ENABLE_FT", .causes = mpich_causes,  \
    .candidates = mpich_candidates,                                                                \
    .why_no_pvars = "it has them only when configured with --enable-mpit-pvars"

#endif
