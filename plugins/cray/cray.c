/* Cray MPICH 8 and 9, from intro_mpi(3) and from what MPICH_ENV_DISPLAY prints. It has never been
 * run. Its collectives are its own, so there is no table of algorithms, and nothing is switched. */
#include "layer-causes.h"
#include "mpich/family.h"

static const struct mpit_variable_set unlisted[] = {{"MPICH_*", NULL}, {0}};

static const char names[] =
    "MPICH_ABORT_ON_ERROR,MPICH_ALLGATHER_VSHORT_MSG,MPICH_ALLGATHERV_VSHORT_MSG,"
    "MPICH_ALLOC_MEM_AFFINITY,MPICH_ALLOC_MEM_PG_SZ,MPICH_ALLOC_MEM_POLICY,"
    "MPICH_ALLREDUCE_BLK_SIZE,MPICH_ALLREDUCE_MAX_SMP_SIZE,MPICH_ALLREDUCE_NO_SMP,"
    "MPICH_ALLTOALL_BLK_SIZE,MPICH_ALLTOALL_SHORT_MSG,MPICH_ALLTOALL_SYNC_FREQ,"
    "MPICH_ALLTOALLV_THROTTLE,MPICH_ASYNC_PROGRESS,MPICH_BCAST_INTERNODE_RADIX,"
    "MPICH_BCAST_INTRANODE_RADIX,MPICH_BCAST_ONLY_TREE,MPICH_COLL_OPT_OFF,MPICH_COLL_SYNC,"
    "MPICH_CPUMASK_DISPLAY,MPICH_ENV_DISPLAY,MPICH_GATHERV_SHORT_MSG,"
    "MPICH_GPU_ALLREDUCE_USE_KERNEL,MPICH_GPU_EAGER_DEVICE_MEM,MPICH_GPU_IPC_CACHE_MAX_SIZE,"
    "MPICH_GPU_IPC_ENABLED,MPICH_GPU_IPC_THRESHOLD,MPICH_GPU_MANAGED_MEMORY_SUPPORT_ENABLED,"
    "MPICH_GPU_NO_ASYNC_COPY,MPICH_GPU_SUPPORT_ENABLED,MPICH_MALLOC_FALLBACK,"
    "MPICH_MAX_THREAD_SAFETY,MPICH_MPIIO_CB_ALIGN,MPICH_MPIIO_DVS_MAXNODES,MPICH_MPIIO_HINTS,"
    "MPICH_MPIIO_HINTS_DISPLAY,MPICH_MPIIO_STATS,MPICH_MPIIO_TIMERS,MPICH_NO_BUFFER_ALIAS_CHECK,"
    "MPICH_OFI_CXI_COUNTER_REPORT,MPICH_OFI_DEFAULT_TCLASS,MPICH_OFI_NIC_MAPPING,"
    "MPICH_OFI_NIC_POLICY,MPICH_OFI_NIC_VERBOSE,MPICH_OFI_NUM_NICS,"
    "MPICH_OFI_SKIP_NIC_SYMMETRY_TEST,MPICH_OFI_STARTUP_CONNECT,MPICH_OFI_USE_PROVIDER,"
    "MPICH_OFI_VERBOSE,MPICH_OPTIMIZED_MEMCPY,MPICH_RANK_REORDER_DISPLAY,MPICH_RANK_REORDER_FILE,"
    "MPICH_RANK_REORDER_METHOD,MPICH_REDUCE_NO_SMP,MPICH_RMA_MAX_PENDING,"
    "MPICH_SCATTERV_SHORT_MSG,MPICH_SHARED_MEM_COLL_OPT,MPICH_SINGLE_HOST_ENABLED,"
    "MPICH_SMP_SINGLE_COPY_MODE,MPICH_SMP_SINGLE_COPY_SIZE,MPICH_STATS_DISPLAY,"
    "MPICH_VERSION_DISPLAY";

static const struct mpit_cause causes[] = {
    {"MPICH_SMP_SINGLE_COPY_MODE", NULL, MPIT_NO_SINGLE_COPY, MPIT_IS, "none",
     .effect = NO_SINGLE_COPY},
    {"MPICH_OFI_USE_PROVIDER", NULL, MPIT_NO_RDMA, MPIT_IS, TCP_PROVIDERS, .effect = NO_RDMA},
    {0},
};

static const struct mpit_candidate candidates[] = {
    {"MPICH_SMP_SINGLE_COPY_MODE", .values = "CMA", .if_bytes = 8192},
    {"MPICH_SMP_SINGLE_COPY_SIZE", .least = 1024, .most = 1 << 20, .usual = 8192},
    {0},
};

const struct mpit_plugin mpit_plugin = {
    .abi = MPIT_PLUGIN_ABI,
    .size = sizeof mpit_plugin,
    .library = "Cray MPICH",
    .version_prefix = "MPI VERSION",
    .base_version_after = "ANL base ",
    .env_prefixes = (const char *const[]){"MPIR_CVAR_", "MPIR_PARAM_", "MPICH_", NULL},
    .unlisted = unlisted,
    .unlisted_names = names,
    .causes = causes,
    .candidates = candidates,
    .file_name = "libmpi_cray,libmpi_gnu,libmpi_gnu_*,libmpi_intel,libmpi_nvidia,libmpi_amd,"
                 "libmpi_aocc",
    .launchers = (const char *const[]){"mpiexec", "srun", NULL},
    MPICH_RELATIVE_FIELDS,
};
