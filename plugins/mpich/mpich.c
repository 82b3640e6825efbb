/* MPICH 4 and 5. */
#include "mpich/family.h"

const struct mpit_plugin mpit_plugin = {
    .abi = MPIT_PLUGIN_ABI,
    .size = sizeof mpit_plugin,
    .library = "MPICH",
    .version_prefix = "MPICH Version",
    .env_prefixes = (const char *const[]){"MPIR_CVAR_", "MPIR_PARAM_", "MPICH_", NULL},
    .algorithms = mpich_algorithms,
    .parameters = mpich_parameters,
    .restrictions = mpich_restrictions,
    .choices = mpich_choices,
    .storage = mpich_storage,
};
