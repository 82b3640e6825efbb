/* MPICH 3.4 to 5. */
#include "mpich/family.h"

/* The sources still read these, but in functions that nothing calls any more. */
static const struct mpit_rule rules[] = {
    {"MPIR_CVAR_@(ALLGATHER|ALLTOALL|GATHER_INTER|SCATTER_INTER|IREDUCE_SCATTER_COMMUTATIVE)_"
     "@(SHORT|MEDIUM|LONG)_MSG_SIZE",
     "5:5.1", MPIT_CONSTANT, "is read by nothing, so no setting of it counts",
     "the code of libmpi.so 5.0.2", NULL},
    {0},
};

const struct mpit_plugin mpit_plugin = {
    .abi = MPIT_PLUGIN_ABI,
    .size = sizeof mpit_plugin,
    .library = "MPICH",
    .version_prefix = "MPICH Version",
    .env_prefixes = (const char *const[]){"MPIR_CVAR_", "MPIR_PARAM_", "MPICH_", NULL},
    .rules = rules,
    .renames = mpich_renames,
    .needs_quiet_finalize = "0:4.2", /* pmodels/mpich, pull request 6596 */
    .swept_versions = "3.4.3,4.0.2,4.1.2,4.2.3,4.3.2,5.0.2",
    .lacks_fallback = ":4",
    .file_name = "libmpich",
    .launchers = (const char *const[]){"mpiexec.mpich", "mpiexec.hydra", "mpiexec", NULL},
    MPICH_FAMILY_FIELDS,
};
