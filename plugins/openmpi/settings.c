/* What makes a setting of Open MPI dead, fatal or out of date. */
#include <limits.h>

#include "openmpi/openmpi.h"

#define DYNAMIC "coll_tuned_use_dynamic_rules", "1"

const struct mpit_gate openmpi_gates[] = {
    {"coll_tuned_%_algorithm", NULL, DYNAMIC, "0"},
    {"coll_tuned_dynamic_rules_filename", NULL, DYNAMIC, ""},
    {"coll_han_dynamic_rules_filename", NULL, "coll_han_use_dynamic_file_rules", "1", ""},
    /* From 5.0, han outranks tuned on a communicator that spans hosts. */
    {"coll_tuned_@(allgather|allgatherv|allreduce|barrier|bcast|gather|reduce|scatter)_algorithm",
     "5:", "coll_han_priority", "0", NULL},
    {"coll_tuned_@(alltoall|alltoallv|gatherv|scatterv)_algorithm", "6:", "coll_han_priority", "0",
     NULL},
    {0},
};

const struct mpit_limit openmpi_limits[] = {
    /* ob1 gives up unless its largest header fits (ompi/mca/pml/ob1/pml_ob1.c). */
    {"btl_+([a-z])_eager_limit", NULL, MPIT_BETWEEN, 128, INT64_MAX, NULL},
    {"btl_+([a-z])_max_send_size", NULL, MPIT_BETWEEN, 128, INT64_MAX, NULL},
    /* Some collectives have no other component. */
    {"coll_basic_priority", NULL, MPIT_BETWEEN, 0, INT_MAX, NULL},
    {"coll_han_%_@(low|up)_module", NULL, MPIT_BETWEEN, 0, 1, NULL},
    {"coll_*_dynamic_rules_filename", NULL, MPIT_FILE, 0, 0, NULL},
    /* One for a rank's messages to itself, and one for all others. */
    {"btl", NULL, MPIT_COMPONENTS, 2, 0, "self"},
    {"coll", NULL, MPIT_COMPONENTS, 2, 0, "basic,libnbc"},
    {"@(pml|mtl|osc|io|fs|fbtl|fcoll|sharedfp|op|topo|shmem|smsc|bml|part)", NULL, MPIT_COMPONENTS,
     1, 0, NULL},
    {0},
};

#define TO_UCX "InfiniBand and RoCE now go through UCX: see pml=ucx and the UCX_* variables"

const struct mpit_rename openmpi_renames[] = {
    {"btl_sm_*", "4:5", "btl_vader_*", "shared memory is called vader until 5.0"},
    {"btl_@(sm|vader)_single_copy_mechanism", "5:", NULL,
     "the variable smsc now picks the single-copy mechanism"},
    {"btl_openib_*", "5:", NULL, TO_UCX},
    {"osc_pt2pt_*", "5:", NULL, "that component is gone; osc_rdma and osc_ucx serve windows"},
    {"mtl_psm_*", "5:", NULL, "TrueScale adapters are no longer supported"},
    {"io_romio321_*", "5:", "io_romio341_*", "the component is named after ROMIO's version"},
    {"io_romio341_*", "4:5", "io_romio321_*", "the component is named after ROMIO's version"},
    /* Its mpirun hands on the settings of PRRTE's own frameworks, such as plm and rmaps. */
    {"orte_*", "5:", NULL,
     "the launcher is now PRRTE, which takes --prtemca and PRTE_MCA_* instead"},
    {"@(crs|crcp|snapc|sstore)_*", "5:", NULL, "checkpoint and restart are gone"},
    /* Every variable also answers to its name with its project's in front. */
    {"ompi_*", NULL, "*", NULL},
    {"opal_*", NULL, "*", NULL},
    {0},
};

const struct mpit_setting openmpi_rivals[] = {
    {"coll_tuned_*", NULL, "basic"}, {"coll_*", NULL, "hcoll"}, {"coll_*", NULL, "ucc"}, {0}};

/* mca_base_var_check_exclusive(), as each of these is registered. */
const struct mpit_setting openmpi_clashes[] = {
    {"btl_tcp_if_exclude", NULL, "btl_tcp_if_include"},
    {"btl_openib_if_exclude", NULL, "btl_openib_if_include"},
    {"oob_tcp_if_exclude", NULL, "oob_tcp_if_include"},
    {0}};

const struct mpit_rename openmpi_removed_values[] = {
    {"OMPI_MCA_btl", "3:5", "sm", "shared memory is called vader until 5.0"},
    {"OMPI_MCA_btl", "5:", "openib", TO_UCX},
    {"OMPI_MCA_pml", "5:", "yalla", TO_UCX},
    {"OMPI_MCA_osc", "5:", "pt2pt", "osc_rdma and osc_ucx serve windows"},
    {"OMPI_MCA_io", "5:", "romio3[12]?", "the component is now romio341"},
    {0},
};

/* Only ob1 sends through the btls. */
const struct mpit_gate openmpi_waivers[] = {{"btl", NULL, "pml", "@(ucx|cm|^*ob1*)", "ucx"}, {0}};
