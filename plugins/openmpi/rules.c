/* When Open MPI reads the variables that MPI_T would let one write, in v4.1.4 and v5.0.10. The
 * read-only ones, which are most, need no rule. */
#include "openmpi/openmpi.h"

#define KNOWN "4:6"
#define TUNED "ompi/mca/coll/tuned/"
#define HAN "ompi/mca/coll/han/"
#define SHARED_MEMORY "opal/mca/btl/sm/ (vader/ before 5.0)"

const struct mpit_rule openmpi_rules[] = {
    {"+([a-z])", KNOWN, MPIT_BEFORE_INIT, "picks a framework's components, once, as it is opened",
     "opal/mca/base/mca_base_framework.c", "string"},
    {"+([a-z])_base_verbose", KNOWN, MPIT_BEFORE_INIT,
     "is copied into the framework's output stream, once, as it is opened",
     "opal/mca/base/mca_base_framework.c", NULL},

    {"coll_@(tuned|basic|han|adapt)_priority", KNOWN, MPIT_NEW_COMM,
     "ranks the component as each communicator picks its collectives",
     "comm_query in each of ompi/mca/coll/*/", NULL},
    {"coll_tuned_use_dynamic_rules", "5:6", MPIT_NEW_COMM,
     "decides whether a new communicator takes the forced algorithms", TUNED "coll_tuned_module.c",
     NULL},
    {"coll_tuned_dynamic_rules_filename", KNOWN, MPIT_BEFORE_INIT,
     "names a file that is parsed once, as the component is opened", TUNED "coll_tuned_component.c",
     NULL},
    {"coll_tuned_init_@(tree|chain)_fanout", KNOWN, MPIT_BEFORE_INIT,
     "only gives other variables their defaults", TUNED "coll_tuned_bcast_decision.c", NULL},
    {"coll_han_@(bcast|reduce|allreduce)_segsize", "5:6", MPIT_LIVE,
     "cuts up each message of a collective that han serves", HAN "coll_han_bcast.c", NULL},
    {"coll_han_allgather_@(low|up)_module", "5:6", MPIT_CONSTANT,
     "is read by nothing, so no setting of it counts", HAN "coll_han_allgather.c", NULL},
    {"coll_han_%_@(low|up)_module", "5:6", MPIT_LIVE,
     "picks, for each call that han serves, one of two communicators that it already has",
     HAN "coll_han_bcast.c", NULL},
    {"coll_han_@(dynamic_rules_filename|use_dynamic_file_rules|dump_dynamic_rules)", KNOWN,
     MPIT_BEFORE_INIT, "is about a file that is parsed once, as the component is opened",
     HAN "coll_han_dynamic_file.c", NULL},
    {"coll_@(han|adapt)_verbose", KNOWN, MPIT_BEFORE_INIT,
     "is copied into the component's output stream, once", HAN "coll_han_component.c", NULL},
    {"coll_adapt_*_free_list_*", KNOWN, MPIT_BEFORE_INIT, "sizes a pool that is made once",
     "ompi/mca/coll/adapt/", NULL},

    {"btl_@(sm|vader)_@(free_list_*|segment_size|fbox_size|fbox_max|max_inline_send)", KNOWN,
     MPIT_BEFORE_INIT, "sizes shared memory that is laid out once", SHARED_MEMORY, NULL},
    {"@(shmem|smsc)_*_priority", KNOWN, MPIT_BEFORE_INIT, "ranks a component that is picked once",
     "opal/mca/shmem/base/ and opal/mca/smsc/base/", NULL},
    {"opal_@(signal|stacktrace_output)", KNOWN, MPIT_BEFORE_INIT,
     "sets up the crash handlers, once", "opal/util/stacktrace.c", NULL},
    {0},
};
