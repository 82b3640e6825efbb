/* Open MPI's collectives, from ompi/mca/coll/ in v4.1.4 and v5.0.10. */
#include <limits.h>

#include "openmpi/openmpi.h"

/* tuned copies its variables into a communicator as it is made, and only while the gate is open
 * (tuned/coll_tuned_module.c). A rules file beats a forced algorithm until 5.0. libnbc reads its
 * own as each call builds its schedule. */
const struct mpit_algorithm openmpi_algorithms[] = {
    {"coll_tuned_%_algorithm",
     ":5",
     MPIT_ROUTE_TWIN,
     {{"coll_tuned_use_dynamic_rules", "1"}},
     "coll_tuned_dynamic_rules_filename"},
    {"coll_tuned_%_algorithm",
     NULL,
     MPIT_ROUTE_TWIN,
     {{"coll_tuned_use_dynamic_rules", "1"}},
     NULL},
    {"coll_libnbc_%_algorithm", NULL, MPIT_ROUTE_CALL, {{0}}, NULL},
    {0},
};

const struct mpit_setting openmpi_components[] = {
    {"coll_tuned_%_algorithm*", NULL, "tuned"}, {"coll_libnbc_%_*", NULL, "libnbc"}, {0}};

#define REDUCE_TREES "chain,pipeline,binary,binomial,in-order_binary"

/* Every collective registers the same parameters, but each *_do_this() passes on only these. */
const struct mpit_parameter openmpi_parameters[] = {
    {"coll_tuned_allreduce_algorithm_segmentsize", NULL, MPIT_ROUTE_TWIN, "segmented_ring", 0,
     INT_MAX},
    {"coll_tuned_alltoall_algorithm_max_requests", NULL, MPIT_ROUTE_TWIN, "linear_sync", 0,
     1 << 20},
    {"coll_tuned_bcast_algorithm_segmentsize", NULL, MPIT_ROUTE_TWIN,
     "chain,pipeline,split_binary_tree,binary_tree,binomial,knomial", 0, INT_MAX},
    {"coll_tuned_bcast_algorithm_chain_fanout", NULL, MPIT_ROUTE_TWIN, "chain", 1, 32},
    {"coll_tuned_bcast_algorithm_knomial_radix", NULL, MPIT_ROUTE_CALL, "knomial", 2, 32},
    {"coll_tuned_gather_algorithm_segmentsize", NULL, MPIT_ROUTE_TWIN, "linear_sync", 0, INT_MAX},
    {"coll_tuned_reduce_algorithm_segmentsize", NULL, MPIT_ROUTE_TWIN, REDUCE_TREES, 0, INT_MAX},
    {"coll_tuned_reduce_algorithm_max_requests", NULL, MPIT_ROUTE_TWIN, REDUCE_TREES, 0, 1 << 20},
    {"coll_tuned_reduce_algorithm_chain_fanout", NULL, MPIT_ROUTE_TWIN, "chain", 1, 32},
    {"coll_tuned_scatter_algorithm_max_requests", NULL, MPIT_ROUTE_CALL, "linear_nb", 0, 1 << 20},
    {"coll_tuned_%_algorithm_segmentsize", ":6", MPIT_ROUTE_TWIN, "", 0, INT_MAX},
    {"coll_tuned_%_algorithm_*_fanout", ":6", MPIT_ROUTE_TWIN, "", 1, 32},
    {0},
};

const struct mpit_tunable openmpi_tunables[] = {
    {"coll_tuned_%_algorithm_segmentsize", NULL, "0,8192,32768,131072", true},
    {"coll_tuned_%_algorithm_@(knomial_radix|chain_fanout)", NULL, "2,4,8", false},
    {"coll_tuned_@(alltoall|scatter)_algorithm_max_requests", NULL, "2,8,32", false},
    {0},
};

#define BY_COUNT "ends the job if ranks describe the same data with different datatypes"

/* A forced algorithm skips the checks that tuned/coll_tuned_decision_fixed.c would have made.
 * t/45-harmful.t runs whatever these rows let through. */
const struct mpit_restriction openmpi_restrictions[] = {
    /* Fixed by upstream's commit 66b6b8d34e. */
    {"coll_tuned_bcast_algorithm", ":4.0.4", "scatter_allgather",
     MPIT_AS_BYTES | MPIT_POWER_OF_TWO_RANKS,
     "can end the job on a short message unless the number of ranks is a power of two"},
    {"coll_tuned_bcast_algorithm", NULL,
     "split_binary_tree,scatter_allgather,scatter_allgather_ring", MPIT_AS_BYTES, NULL},
    {"coll_tuned_bcast_algorithm_segmentsize", NULL, MPIT_UNLESS_ZERO, MPIT_AS_BYTES, NULL},
    {"coll_tuned_gather_algorithm_segmentsize", NULL, MPIT_UNLESS_ZERO, MPIT_NEVER, BY_COUNT},
    {"coll_libnbc_ibcast_algorithm", NULL, "chain", MPIT_NEVER, BY_COUNT},
    /* It calls the library's own choice of gather and broadcast, which cut by count until 4.1. */
    {"coll_tuned_allgather_algorithm", ":4.1", "linear", MPIT_NEVER, BY_COUNT},
    /* Fixed by upstream's commit 79006f4e5a. */
    {"coll_tuned_alltoall_algorithm", ":4.0.2", "linear_sync", MPIT_NEVER,
     "returns before all of its messages are complete, which can give wrong results"},
    /* Fixed by upstream's commit 99ca57261b. */
    {"coll_tuned_alltoall_algorithm", ":5", "modified_bruck", MPIT_NEVER,
     "lays out the receive buffer by the send datatype, which is wrong where the two differ"},
    {"coll_tuned_allgather*_algorithm", NULL, "sparbit", MPIT_NEVER,
     "takes the send count for the receive count, which is wrong where the datatypes differ"},
    {"coll_tuned_%_algorithm", NULL, "two_proc", MPIT_TWO_RANKS, NULL},
    {"coll_tuned_allgather_algorithm", NULL, "recursive_doubling", MPIT_POWER_OF_TWO_RANKS, NULL},
    {"coll_tuned_allgather*_algorithm", NULL, "neighbor", MPIT_EVEN_RANKS, NULL},
    {"coll_tuned_allreduce_algorithm", NULL, "ring,segmented_ring,rabenseifner",
     MPIT_COMMUTATIVE | MPIT_ELEMENT_PER_RANK, NULL},
    {"coll_tuned_reduce_algorithm", NULL, "chain,pipeline,binary,binomial", MPIT_COMMUTATIVE, NULL},
    {"coll_tuned_reduce_algorithm", NULL, "rabenseifner", MPIT_COMMUTATIVE | MPIT_ELEMENT_PER_RANK,
     NULL},
    {"coll_tuned_reduce_scatter_algorithm", ":4", "recursive_halfing", MPIT_COMMUTATIVE,
     "gives wrong results with an operation that does not commute"},
    {"coll_tuned_reduce_scatter*_algorithm", NULL, "recursive_halving,ring", MPIT_COMMUTATIVE,
     NULL},
    {"coll_libnbc_iallreduce_algorithm", NULL, "ring,rabenseifner",
     MPIT_COMMUTATIVE | MPIT_ELEMENT_PER_RANK | MPIT_NOT_IN_PLACE, NULL},
    {"coll_libnbc_ireduce_algorithm", NULL, "chain,rabenseifner", MPIT_COMMUTATIVE, NULL},
    {"coll_libnbc_iallgather_algorithm", NULL, "recursive_doubling", MPIT_POWER_OF_TWO_RANKS, NULL},
    {0},
};
