/* MVAPICH 4, which is MPICH with more algorithms and a shared-memory transport of its own. Its
 * rules come from which functions of the 4.1 binary refer to each variable. */
#include "mpich/family.h"

static const struct mpit_rule rules[] = {
    {"MPIR_CVAR_%_@(INTER_KNOMIAL_FACTOR|INTRA_KNOMIAL_FACTOR|SEGMENT_SIZE)", "4.1:4.2", MPIT_LIVE,
     "is handed to an algorithm each time that it is called", "the code of libmpi.so 4.1", NULL},
    {0},
};

const struct mpit_plugin mpit_plugin = {
    .abi = MPIT_PLUGIN_ABI,
    .size = sizeof mpit_plugin,
    .library = "MVAPICH",
    .version_prefix = "MVAPICH Version",
    .env_prefixes = (const char *const[]){"MPIR_CVAR_", "MVP_", "MPICH_", NULL},
    .rules = rules,
    .renames = mpich_renames,
    .swept_versions = "4.1",
    .launchers = (const char *const[]){"mpiexec.hydra", "mpiexec", NULL},
    MPICH_FAMILY_FIELDS,
};
