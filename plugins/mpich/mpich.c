/* MPICH 4 and 5. */
#include "mpich/family.h"

/* The sources still read these, but in functions that nothing calls any more. */
static const struct mpit_rule rules[] = {
    {"MPIR_CVAR_@(ALLGATHER|ALLTOALL|GATHER_INTER|SCATTER_INTER|IREDUCE_SCATTER_COMMUTATIVE)_"
     "@(SHORT|MEDIUM|LONG)_MSG_SIZE",
     "5:5.1", MPIT_CONSTANT, "is read by nothing, so no setting of it counts",
     "the code of libmpi.so 5.0.2", NULL},
    {0},
};

static const struct mpit_rename renames[] = {
    {"REDUCE_SCATTER_COMMUTATIVE_LONG_MSG_SIZE", "5:", "IREDUCE_SCATTER_COMMUTATIVE_LONG_MSG_SIZE",
     "only the nonblocking form ever read it"},
    {"GATHERV_INTER_SSEND_MIN_PROCS", "5:", NULL, "gatherv no longer uses synchronous sends"},
    {0},
};

const struct mpit_plugin mpit_plugin = {
    .abi = MPIT_PLUGIN_ABI,
    .size = sizeof mpit_plugin,
    .library = "MPICH",
    .version_prefix = "MPICH Version",
    .env_prefixes = (const char *const[]){"MPIR_CVAR_", "MPIR_PARAM_", "MPICH_", NULL},
    .rules = rules,
    .renames = renames,
    .launchers = (const char *const[]){"mpiexec.mpich", "mpiexec.hydra", "mpiexec", NULL},
    MPICH_FAMILY_FIELDS,
};
