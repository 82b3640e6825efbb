/* MVAPICH 4, which is MPICH with more algorithms and a shared-memory transport of its own. Its
 * rules come from which functions of the 4.1 binary refer to each variable. */
#include "mpich/family.h"

#define BINARY "the code of libmpi.so 4.1", NULL

static const struct mpit_rule rules[] = {
    {"MPIR_CVAR_MAX_SMP_%_MSG_SIZE", "4.1:4.2", MPIT_CONSTANT,
     "is read by nothing, so no setting of it counts", BINARY},
    {"MPIR_CVAR_%_@(INTER_KNOMIAL_FACTOR|INTRA_KNOMIAL_FACTOR|SEGMENT_SIZE)", "4.1:4.2", MPIT_LIVE,
     "is handed to an algorithm each time that it is called", BINARY},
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
    .launchers = (const char *const[]){"mpiexec.hydra", "mpiexec", NULL},
    MPICH_FAMILY_FIELDS,
};
