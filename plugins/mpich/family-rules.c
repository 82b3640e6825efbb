/* When the family reads its variables, and what they must not be, from MPICH v4.0.2 and v5.0.1.
 * MPI_T accepts a write to every one of them, so it is no guide. */
#include <limits.h>

#include "mpich/family.h"

#define CVAR(name) "MPIR_CVAR_" name, "4:6"
#define EACH_CALL MPIT_LIVE, "is read as each collective is called"
#define COLL "src/mpi/coll/", NULL
#define DEVICE "src/mpid/ch4/src/ch4_coll.h and ch4_coll_impl.h", NULL
#define POSIX "src/mpid/ch4/shm/posix/", NULL

const struct mpit_rule mpich_rules[] = {
    {CVAR("*"), MPIT_BEFORE_INIT, "is a string, and MPI_T holds only a copy of those",
     "src/mpi_t/mpit.c", "string"},

    {CVAR("*_INTRANODE_@(BUFFER_TOTAL_SIZE|NUM_CELLS|TREE_KVAL*|MSG_SIZE_THRESHOLD)"),
     MPIT_BEFORE_INIT, "lays out shared memory that a communicator keeps after its first use",
     POSIX},
    {CVAR("@(COLL_SHM_LIMIT_PER_NODE|ENABLE_INTRANODE_TOPOLOGY_AWARE_TREES)"), MPIT_BEFORE_INIT,
     "lays out shared memory that a communicator keeps after its first use", POSIX},
    {CVAR("@(*_SHM_PER_RANK|*_PER_LEADER|NUM_MULTI_LEADS|ALLREDUCE_LOCAL_COPY_OFFSETS)"),
     MPIT_BEFORE_INIT, "lays out shared memory that a communicator keeps after its first use",
     DEVICE},
    {CVAR("POSIX_NUM_COLLS_THRESHOLD"), MPIT_BEFORE_INIT,
     "is compared with a count that each communicator keeps from its start", POSIX},
    {CVAR("@(*_TOPO_*|COLL_TREE_DUMP|HIERARCHY_DUMP)"), MPIT_BEFORE_INIT,
     "is about trees that are built once and then kept", "src/mpi/coll/algorithms/treealgo/", NULL},
    {CVAR("COORDINATES_DUMP"), MPIT_BEFORE_INIT, "is read once, in MPI_Init", "src/util/mpir_pmi.c",
     NULL},
    {CVAR("ENABLE_HCOLL"), MPIT_BEFORE_INIT, "is read once, as hcoll is started",
     "src/mpid/common/hcoll/", NULL},

    {CVAR("FINALIZE_ATEXIT"), MPIT_BEFORE_INIT, "is acted on in MPI_Init",
     "the code of libmpi.so 5.0.2", NULL},
    {CVAR("MAX_SMP_%_MSG_SIZE"), MPIT_CONSTANT, "is read by nothing, so no setting of it counts",
     COLL},
    {CVAR("@(?(I)NEIGHBOR_*_INTER|I@(BCAST|REDUCE)_POSIX_INTRA)_ALGORITHM"), MPIT_CONSTANT,
     "is read by nothing, so no setting of it counts", COLL},

    {CVAR("*_@(POSIX|OFI)_INTRA_ALGORITHM"), MPIT_LIVE,
     "is read by each collective that the device hands to this transport",
     "src/mpid/ch4/shm/posix/posix_coll.h and netmod/ofi/ofi_coll.h", NULL},
    {CVAR("@(*_IPC_READ_MSG_SIZE_THRESHOLD|COLL_HYBRID_MEMORY)"), MPIT_LIVE,
     "is read by each collective on GPU memory, in a build that supports GPUs", POSIX},
    {CVAR("POSIX_POLL_FREQUENCY"), EACH_CALL, POSIX},
    {CVAR("%_COMPOSITION"), EACH_CALL, DEVICE},
    {CVAR("%_@(INTER_ALGORITHM|?(INIT_)DEVICE_COLLECTIVE)"), EACH_CALL, "maint/gen_coll.py", NULL},
    {CVAR("@(DEVICE_COLLECTIVES|COLLECTIVE_FALLBACK)"), EACH_CALL, "maint/gen_coll.py", NULL},
    {CVAR("%_@(?(INTER_|COMMUTATIVE_)@(SHORT|MEDIUM|LONG)_MSG_SIZE|INTER_SSEND_MIN_PROCS)"),
     EACH_CALL, COLL},
    {CVAR("@(ALLTOALLV_PAIRWISE_NEW|IBCAST_*_KVAL)"), EACH_CALL, COLL},
    {CVAR("%_@(*_KVAL|*_BUFFER_PER_*|*_SINGLE_PHASE_RECV|SCATTERED_*|IS_NON_BLOCKING|"
          "RECV_PRE_POST|CCL)"),
     MPIT_LIVE, "is handed to an algorithm each time that it is called",
     "src/mpi/coll/coll_algorithms.txt", NULL},
    {CVAR("@(COLL_SCHED_DUMP|PROGRESS_MAX_COLLS)"), MPIT_LIVE,
     "is read as nonblocking collectives make progress",
     "src/mpid/common/sched/ and src/mpi/coll/transports/gentran/", NULL},
    {CVAR("COLL_ALIAS_CHECK"), MPIT_LIVE, "is read as each collective's arguments are checked",
     "src/include/mpir_err.h", NULL},
    {CVAR("@(ENABLE_YAKSA_REDUCTION|YAKSA_COMPLEX_SUPPORT|YAKSA_REDUCTION_THRESHOLD|"
          "GPU_?(LONG_)DOUBLE_SUPPORT)"),
     MPIT_LIVE, "is read as each reduction looks for a way to compute",
     "src/mpi/datatype/typerep/src/typerep_yaksa_pack.c", NULL},
    {CVAR("@(FINALIZE_WAIT|NO_COLLECTIVE_FINALIZE)"), MPIT_LIVE, "is not read until MPI_Finalize",
     "src/mpi/init/ and src/mpi/comm/", NULL},
    {0},
};

const struct mpit_gate mpich_gates[] = {
    {"MPIR_CVAR_%_DEVICE_COLLECTIVE", NULL, "MPIR_CVAR_DEVICE_COLLECTIVES", "percoll", "1"},
    {0},
};

const struct mpit_limit mpich_limits[] = {
    {"MPIR_CVAR_*_JSON_*FILE*", NULL, MPIT_FILE, 0, 0, NULL},
    {"MPIR_CVAR_*_@(KVAL|KVAL_LARGE|KNOMIAL_FACTOR)", NULL, MPIT_BETWEEN, 2, 1024, NULL},
    {"MPIR_CVAR_*_@(BATCH_SIZE|OUTSTANDING_TASKS|NUM_CELLS|CELL_SIZE|BUFFER_TOTAL_SIZE|"
     "SEGMENT_SIZE|POLL_FREQUENCY)",
     NULL, MPIT_BETWEEN, 1, INT_MAX, NULL},
    {"MPIR_CVAR_DEFAULT_THREAD_LEVEL", NULL, MPIT_ONE_OF, 0, 0,
     "MPI_THREAD_SINGLE,MPI_THREAD_FUNNELED,MPI_THREAD_SERIALIZED,MPI_THREAD_MULTIPLE"},
    {0},
};

const struct mpit_rename mpich_renames[] = {
    {"REDUCE_SCATTER_COMMUTATIVE_LONG_MSG_SIZE", "5:", "IREDUCE_SCATTER_COMMUTATIVE_LONG_MSG_SIZE",
     "only the nonblocking form ever read it"},
    {"GATHERV_INTER_SSEND_MIN_PROCS", "5:", NULL, "gatherv no longer uses synchronous sends"},
    {"MV2_*", NULL, NULL, "only MVAPICH2 reads the MV2_ names"},
    /* Second names that the environment takes, and MPI_T does not list. */
    {"ALLTOALL?(W)_PAIRWISE_NEW", NULL, "ALLTOALLV_PAIRWISE_NEW", NULL},
    {"CH4_UCC_ENABLE", NULL, "CH4_UCX_ENABLE_UCC", NULL},
    {"CH4_UCC_*", NULL, "CH4_UCX_UCC_*", NULL},
    {"DEBUG_PROGRESS_TIMEOUT", NULL, "PROGRESS_TIMEOUT", NULL},
    {"EVEN_ODD_CLIQUES", NULL, "ODD_EVEN_CLIQUES", NULL},
    {"@(MEM_CATEGORY_INFORMATION|CH4_OFI_CAPABILITY_SETS_DEBUG|CH4_UCX_CAPABILITY_DEBUG)", NULL,
     "DEBUG_SUMMARY", NULL},
    {"NAMEPUB_DIR", NULL, "NAMESERV_FILE_PUBDIR", NULL},
    {"NETWORK_IFACE", NULL, "NEMESIS_TCP_NETWORK_IFACE", NULL},
    {"NO_LOCAL", NULL, "NOLOCAL", NULL},
    {"PORT?(_)RANGE", NULL, "CH3_PORT_RANGE", NULL},
    {0},
};

const struct mpit_variable_set mpich_launcher_names[] = {{"*INTERFACE_HOSTNAME", NULL},
                                                         {"?(NEMESIS_)ENABLE_CKPOINT", NULL},
                                                         {"ENABLE_HCOLL", NULL},
                                                         {0}};
