/* The family's collectives, from src/mpi/coll/ in MPICH v3.4.3 to v5.0.1. */
#include <limits.h>

#include "mpich/family.h"

/* Unless the device is told to stand aside, it takes over after the first few calls. */
const struct mpit_algorithm mpich_algorithms[] = {
    {"MPIR_CVAR_%_INTRA_ALGORITHM",
     NULL,
     MPIT_ROUTE_CALL,
     {{"MPIR_CVAR_%_DEVICE_COLLECTIVE", "0"}, {"MPIR_CVAR_DEVICE_COLLECTIVES", "percoll"}},
     NULL},
    {0},
};

#define CALL MPIT_ROUTE_CALL

const struct mpit_parameter mpich_parameters[] = {
    {"MPIR_CVAR_BCAST_MIN_PROCS", NULL, CALL, NULL, 0, INT_MAX},
    {"MPIR_CVAR_BCAST_*_MSG_SIZE", NULL, CALL, NULL, 0, INT_MAX},
    {"MPIR_CVAR_ALLGATHERV_PIPELINE_MSG_SIZE", NULL, CALL, "auto,ring", 0, INT_MAX},
    {"MPIR_CVAR_ALLTOALL_THROTTLE", NULL, CALL, "auto,scattered", 0, 1 << 20},
    {"MPIR_CVAR_GATHER_VSMALL_MSG_SIZE", NULL, CALL, "auto,binomial", 0, INT_MAX},
    /* What 4.0 calls tsp_, 3.4 calls gentran_. Its other parameters have not been swept. */
    {"MPIR_CVAR_IBCAST_TREE_PIPELINE_CHUNK_SIZE", ":4", CALL, "gentran_tree", 0, INT_MAX},
    {"MPIR_CVAR_IBCAST_RING_CHUNK_SIZE", ":4", CALL, "gentran_ring", 0, INT_MAX},
    {"MPIR_CVAR_%_TREE_KVAL", NULL, CALL, "tree,pipelined_tree,tsp_tree", 2, 64},
    /* 4.0 ends the job if a chunk is smaller than one element. */
    {"MPIR_CVAR_I*REDUCE_TREE_PIPELINE_CHUNK_SIZE", ":4.1", CALL, "tsp_tree", 64, INT_MAX},
    {"MPIR_CVAR_IREDUCE_RING_CHUNK_SIZE", ":4.1", CALL, "tsp_ring", 64, INT_MAX},
    {"MPIR_CVAR_%_TREE_PIPELINE_CHUNK_SIZE", NULL, CALL, "tree,pipelined_tree,tsp_tree", 0,
     INT_MAX},
    {"MPIR_CVAR_%_RING_CHUNK_SIZE", NULL, CALL, "tsp_ring", 0, INT_MAX},
    {"MPIR_CVAR_%_BRUCKS_KVAL", NULL, CALL, "k_brucks,tsp_brucks", 2, 64},
    {"MPIR_CVAR_%_DISSEM_KVAL", NULL, CALL, "k_dissemination,tsp_k_dissemination", 2, 64},
    {"MPIR_CVAR_%_RECURSIVE_MULTIPLYING_KVAL", NULL, CALL, "recursive_multiplying", 2, 64},
    {"MPIR_CVAR_%_RECEXCH_KVAL", NULL, CALL,
     "recexch,recexch_doubling,recexch_halving,k_reduce_scatter_allgather,tsp_recexch,"
     "tsp_recexch_doubling,tsp_recexch_halving,tsp_recexch_single_buffer,"
     "tsp_recexch_multiple_buffer,tsp_recexch_reduce_scatter_recexch_allgatherv",
     2, 64},
    {0},
};

const struct mpit_tunable mpich_tunables[] = {
    {"MPIR_CVAR_%_TREE_PIPELINE_CHUNK_SIZE", NULL, "8192,32768,131072", true},
    {"MPIR_CVAR_%_*_KVAL", NULL, "2,4,8", false},
    {"MPIR_CVAR_ALLTOALL_THROTTLE", NULL, "2,8,32", false},
    {0},
};

#define OF(collective) "MPIR_CVAR_" collective "_INTRA_ALGORITHM", NULL

#define BEFORE_4(collective) "MPIR_CVAR_" collective "_INTRA_ALGORITHM", ":4"

#define BY_SEND_TYPE "gives wrong results if the send datatype has gaps that the receive one lacks"
#define BY_COUNT "breaks the job if ranks describe the same data with different datatypes"

/* t/45-harmful.t runs whatever these rows let through. */
const struct mpit_restriction mpich_restrictions[] = {
    {"MPIR_CVAR_I*_INTRA_ALGORITHM", NULL, "sched_auto", MPIT_NEVER,
     "is listed, but gives wrong results or ends the job"},
    {"MPIR_CVAR_IBCAST_TREE_PIPELINE_CHUNK_SIZE", NULL, MPIT_UNLESS_ZERO, MPIT_NEVER, BY_COUNT},
    {"MPIR_CVAR_IBCAST_RING_CHUNK_SIZE", NULL, MPIT_UNLESS_ZERO, MPIT_NEVER, BY_COUNT},
    {"MPIR_CVAR_IALLREDUCE_TREE_PIPELINE_CHUNK_SIZE", ":4.1", MPIT_UNLESS_ZERO, MPIT_BUILTIN_OP,
     NULL},
    {"MPIR_CVAR_IREDUCE_TREE_PIPELINE_CHUNK_SIZE", ":4.1", MPIT_UNLESS_ZERO, MPIT_BUILTIN_OP, NULL},
    {"MPIR_CVAR_IREDUCE_RING_CHUNK_SIZE", ":4.1", MPIT_UNLESS_ZERO, MPIT_BUILTIN_OP, NULL},
    {OF("IBCAST"),
     "tsp_scatterv_recexch_allgatherv,tsp_scatterv_ring_allgatherv,"
     "gentran_scatterv_recexch_allgatherv",
     MPIT_NEVER, "can end the job on a short message whose datatype has gaps"},
    {OF("*ALLGATHERV"), "ring,sched_ring", MPIT_NEVER, BY_COUNT},
    {OF("*ALLGATHER*"),
     "recexch_doubling,recexch_halving,tsp_recexch_doubling,tsp_recexch_halving,"
     "gentran_recexch_doubling,gentran_recexch_halving",
     MPIT_NEVER, BY_SEND_TYPE},
    {OF("IALLTOALL"), "tsp_ring,gentran_ring", MPIT_NEVER, BY_SEND_TYPE},
    {OF("IALLGATHERV"), "tsp_brucks,gentran_brucks", MPIT_NEVER,
     "gives wrong results for blocks that are uneven or out of order"},
    {OF("ALLREDUCE"), "tree", MPIT_BUILTIN_OP | MPIT_ELEMENT_PER_RANK, NULL},
    /* These misplace a temporary buffer for a derived datatype, which needs a user's operation. */
    {OF("ALLREDUCE"), "recursive_multiplying", MPIT_BUILTIN_OP, NULL},
    {OF("*REDUCE_SCATTER_BLOCK"), "noncommutative,sched_noncommutative",
     MPIT_POWER_OF_TWO_RANKS | MPIT_BUILTIN_OP, NULL},
    {OF("REDUCE_SCATTER*"), "nb", MPIT_BUILTIN_OP, NULL},
    {OF("*REDUCE_SCATTER"), "pairwise,sched_pairwise", MPIT_COMMUTATIVE | MPIT_NOT_IN_PLACE, NULL},
    /* Fixed by upstream's commit c09af09c2a. */
    {"MPIR_CVAR_IALLTOALLW_INTRA_ALGORITHM", ":4.1", "sched_inplace", MPIT_NEVER,
     "takes the wrong size where a rank's blocks have different datatypes"},

    /* 3.4 checks little before it runs a forced algorithm. smp is run even on a communicator that
     * is not divided into hosts, such as those that smp itself calls, and does nothing there. */
    {BEFORE_4("*"), "smp,sched_smp", MPIT_NEVER,
     "skips ranks, which gives wrong results or hangs the job"},
    {BEFORE_4("IALLTOALLV"), "sched_pairwise_exchange", MPIT_NEVER,
     "is listed, but gives wrong results or ends the job"},
    {BEFORE_4("IBCAST"), "sched_scatter_ring_allgather", MPIT_NEVER,
     "can end the job if the root is not rank 0"},
    {BEFORE_4("BCAST"), "scatter_recursive_doubling_allgather", MPIT_POWER_OF_TWO_RANKS, NULL},

    /* MVAPICH's own. */
    {OF("BCAST"), "osu_pairwise", MPIT_NEVER, "ends the job"},
    {OF("BCAST"), "osu_pipelined", MPIT_NEVER, "gives wrong results"},
    {OF("ALLREDUCE"), "mvapich_tuned,osu_mcast,osu_sharp", MPIT_NEVER, "can end the job"},
    {OF("ALLGATHER"), "osu_gather_bcast", MPIT_NOT_IN_PLACE, NULL},
    {OF("REDUCE"), "osu_knomial", MPIT_BUILTIN_OP, NULL},
    {OF("REDUCE_SCATTER"), "osu_basic,osu_ring", MPIT_BUILTIN_OP, NULL},

    /* MPICH checks most of the rest itself and then falls back in silence (coll_algorithms.txt).
     * They are repeated so that mpit does not claim an algorithm that never ran. */
    {OF("*ALLGATHER*"), "recursive_doubling,sched_recursive_doubling", MPIT_POWER_OF_TWO_RANKS,
     NULL},
    {OF("IBCAST"), "sched_scatter_recursive_doubling_allgather", MPIT_POWER_OF_TWO_RANKS, NULL},
    {OF("*ALLTOALL*"), "pairwise_sendrecv_replace,sched_inplace,tsp_inplace,gentran_inplace",
     MPIT_IN_PLACE, NULL},
    {OF("*ALLTOALL*"),
     "brucks,k_brucks,pairwise,scattered,sched_brucks,sched_pairwise,"
     "sched_permuted_sendrecv,sched_blocked,tsp_blocked,tsp_scattered,"
     "gentran_blocked,gentran_scattered",
     MPIT_NOT_IN_PLACE, NULL},
    {OF("*REDUCE"),
     "reduce_scatter_gather,reduce_scatter_allgather,sched_reduce_scatter_gather,"
     "sched_reduce_scatter_allgather",
     MPIT_BUILTIN_OP | MPIT_ELEMENT_PER_RANK, NULL},
    {OF("*REDUCE"),
     "smp,sched_smp,ring,tsp_ring,recursive_multiplying,k_reduce_scatter_allgather,"
     "tsp_recexch_reduce_scatter_recexch_allgatherv,gentran_ring,"
     "gentran_recexch_reduce_scatter_recexch_allgatherv",
     MPIT_COMMUTATIVE, NULL},
    {"MPIR_CVAR_IREDUCE_INTRA_ALGORITHM", "5:", "tsp_tree", MPIT_COMMUTATIVE, NULL},
    {OF("*SCAN"), "smp,sched_smp", MPIT_COMMUTATIVE, NULL},
    {OF("*REDUCE_SCATTER*"),
     "pairwise,recursive_halving,sched_pairwise,sched_recursive_halving,"
     "tsp_recexch,gentran_recexch",
     MPIT_COMMUTATIVE, NULL},
    {OF("*REDUCE_SCATTER"), "noncommutative,sched_noncommutative", MPIT_NEVER,
     "aborts the job unless every rank receives the same count"},
    {0},
};

/* MPIR_Comm_is_parent_comm(), in src/mpi/comm/commutil.c. */
const struct mpit_restriction mpich_layouts[] = {
    {"MPIR_CVAR_*_INTRA_ALGORITHM", "5:", "smp,sched_smp", MPIT_SHARED_HOST,
     "only splits a call by host: for the step between hosts MPICH falls back to its own choice"},
    {OF("*"), "smp,sched_smp", MPIT_SHARED_HOST, NULL},
    {0},
};
