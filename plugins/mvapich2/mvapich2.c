/* MVAPICH2 2.3, from the source of 2.3.7; it has never been run. It is built on MPICH 3.2, and
 * reads most MV2_ names with getenv, whether or not MPI_T has a variable for them. It picks
 * collectives' algorithms from tables that it makes in MPI_Init, so nothing is switched. */
#include "layer-causes.h"
#include "mpich/family.h"

static const struct mpit_variable_set unlisted[] = {{"MV2_*", NULL}, {0}};

static const char names[] =
    "MV2_CPU_BINDING_LEVEL,MV2_CPU_BINDING_POLICY,MV2_CPU_MAPPING,MV2_DEBUG_SHOW_BACKTRACE,"
    "MV2_DEFAULT_TIME_OUT,MV2_ENABLE_AFFINITY,MV2_ENABLE_SHARP,MV2_HOMOGENEOUS_CLUSTER,"
    "MV2_HYBRID_BINDING_POLICY,MV2_IBA_EAGER_THRESHOLD,MV2_IBA_HCA,MV2_INTER_ALLREDUCE_TUNING,"
    "MV2_INTER_BCAST_TUNING,MV2_NUM_HCAS,MV2_NUM_PORTS,MV2_ON_DEMAND_THRESHOLD,"
    "MV2_RNDV_PROTOCOL,MV2_SHOW_CPU_BINDING,MV2_SHOW_ENV_INFO,MV2_SHOW_HCA_BINDING,"
    "MV2_SMP_EAGERSIZE,MV2_SMP_USE_CMA,MV2_SMP_USE_LIMIC2,MV2_SUPPRESS_JOB_STARTUP_PERFORMANCE_"
    "WARNING,MV2_THREADS_PER_PROCESS,MV2_USE_ALIGNED_ALLOC,MV2_USE_BLOCKING,MV2_USE_CUDA,"
    "MV2_USE_LAZY_MEM_UNREGISTER,MV2_USE_MCAST,MV2_USE_RDMA_CM,MV2_USE_RoCE,MV2_USE_SHARED_MEM,"
    "MV2_USE_SHMEM_COLL,MV2_USE_SRQ,MV2_USE_THREAD_WARNING,MV2_USE_UD_HYBRID,MV2_VBUF_TOTAL_SIZE";

static const struct mpit_cause causes[] = {
    {"MV2_SMP_USE_CMA", NULL, MPIT_NO_SINGLE_COPY, MPIT_IS, "0", .effect = NO_SINGLE_COPY},
    {0},
};

static const struct mpit_candidate candidates[] = {
    {"MV2_SMP_USE_CMA", .values = "0", .if_bytes = 8192},
    {"MV2_SMP_EAGERSIZE", .least = 1024, .most = 65536, .usual = 32768},
    {0},
};

const struct mpit_plugin mpit_plugin = {
    .abi = MPIT_PLUGIN_ABI,
    .size = sizeof mpit_plugin,
    .library = "MVAPICH2",
    .version_prefix = "MVAPICH2 Version",
    .env_prefixes = (const char *const[]){"MPIR_CVAR_", "MPIR_PARAM_", "MPICH_", "MV2_", NULL},
    .unlisted = unlisted,
    .unlisted_names = names,
    .causes = causes,
    .candidates = candidates,
    .launchers = (const char *const[]){"mpiexec.hydra", "mpiexec", NULL},
    MPICH_RELATIVE_FIELDS,
};
