/* The family's collectives, from src/mpi/coll/ in MPICH v4.0.2 and v5.0.1. */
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
    {"MPIR_CVAR_%_TREE_KVAL", NULL, CALL, "tree,pipelined_tree,tsp_tree", 2, 64},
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

#define OF(collective) "MPIR_CVAR_" collective "_INTRA_ALGORITHM", NULL

/* MPICH checks most of these itself and then falls back in silence (coll_algorithms.txt). They
 * are repeated so that mpit does not claim an algorithm that never ran. */
const struct mpit_restriction mpich_restrictions[] = {
    {OF("*ALLGATHER*"), "recursive_doubling,sched_recursive_doubling", MPIT_POWER_OF_TWO_RANKS,
     NULL},
    {OF("*ALLTOALL*"), "pairwise_sendrecv_replace,sched_inplace,tsp_inplace", MPIT_IN_PLACE, NULL},
    {OF("*ALLTOALL*"),
     "brucks,k_brucks,pairwise,scattered,sched_brucks,sched_pairwise,"
     "sched_permuted_sendrecv,sched_blocked,tsp_blocked,tsp_scattered",
     MPIT_NOT_IN_PLACE, NULL},
    {OF("*REDUCE"),
     "reduce_scatter_gather,reduce_scatter_allgather,sched_reduce_scatter_gather,"
     "sched_reduce_scatter_allgather",
     MPIT_BUILTIN_OP | MPIT_ELEMENT_PER_RANK, NULL},
    {OF("*REDUCE"),
     "smp,sched_smp,ring,tsp_ring,recursive_multiplying,k_reduce_scatter_allgather,"
     "tsp_recexch_reduce_scatter_recexch_allgatherv",
     MPIT_COMMUTATIVE, NULL},
    {OF("*SCAN"), "smp,sched_smp", MPIT_COMMUTATIVE, NULL},
    {OF("*REDUCE_SCATTER*"),
     "pairwise,recursive_halving,sched_pairwise,sched_recursive_halving,"
     "tsp_recexch",
     MPIT_COMMUTATIVE, NULL},
    {OF("*REDUCE_SCATTER_BLOCK"), "noncommutative,sched_noncommutative", MPIT_POWER_OF_TWO_RANKS,
     NULL},
    {OF("*REDUCE_SCATTER"), "noncommutative,sched_noncommutative", MPIT_NEVER,
     "aborts the job unless every rank receives the same count"},
    {0},
};
