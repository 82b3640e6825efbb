/* Any other library with the ABI of MPICH. It gets launch settings, and nothing is switched. */
#include "mpich/family.h"

static const struct mpit_variable_set unlisted[] = {{"MPICH_*", NULL}, {0}};

const struct mpit_plugin mpit_plugin = {
    .abi = MPIT_PLUGIN_ABI,
    .size = sizeof mpit_plugin,
    .library = "a library with MPICH's ABI",
    .version_prefix = MPIT_ABI_MARK "mpich",
    .env_prefixes = (const char *const[]){"MPIR_CVAR_", "MPIR_PARAM_", "MPICH_", NULL},
    .unlisted = unlisted,
    MPICH_RELATIVE_FIELDS,
};
