/* Open MPI closes the components that it does not select, and MPI_T then no longer lists their
 * variables. So a listed pml is the one that carries the messages. */
#include "openmpi/openmpi.h"

#define OB1 "pml_ob1_priority"
#define WINDOWS "MPI_Win_@(create|allocate)*"

const struct mpit_part openmpi_parts[] = {
    {"OMPI_MCA_pml", .in_use = "it chose what carries the messages",
     .works_if = MPIT_ANY_TRANSPORT},
    {"OMPI_MCA_@(btl|pml_ob1_*)", .listed = {OB1}, .in_use = "the pml is ob1",
     .works_if = MPIT_ANY_TRANSPORT},
    {"OMPI_MCA_btl_tcp_*", .listed = {OB1, "btl_tcp_*"}, .in_use = "the pml is ob1",
     .works_if = "tcp", .idle = "the TCP transport read it, but carried none of the job's bytes",
     .idle_unless = "tcp"},
    {"OMPI_MCA_btl_@(vader|sm)_*", .listed = {OB1}, .in_use = "the pml is ob1",
     .works_if = "shared-memory"},
    {"OMPI_MCA_btl_openib_*", .listed = {OB1, "btl_openib_*"}, .in_use = "the pml is ob1",
     .works_if = "rdma"},
    {"OMPI_MCA_btl_*", .listed = {"pml_@(ucx_priority|cm_*)"},
     .idle = "the pml is not ob1, so no btl carried messages", .idle_unless = WINDOWS},

    /* Another component may be the one that runs a collective. */
    {"OMPI_MCA_coll_*_algorithm", .listed = {"coll_@(hcoll|ucc|fca)_enable"}, .in_use = ""},
    {"OMPI_MCA_coll_*_algorithm", .unless_set = "coll?(_*_priority)"},

    {"OMPI_MCA_@(io|fs|fbtl|fcoll|sharedfp|common_ompio)?(_*)",
     .idle = "the program opened no file through MPI", .idle_unless = "MPI_File_*",
     .starts_late = true},
    {"OMPI_MCA_topo?(_*)", .idle = "the program made no communicator with a topology",
     .idle_unless = "MPI_@(Cart|Graph|Dist_graph)_*", .starts_late = true},
    {"OMPI_MCA_osc_*", .idle = "the program made no window",
     .idle_unless = "MPI_@(Win_create|Win_allocate|File_)*"},

    {.name = MPIT_UCX_ON_LOADING},
    {"@(" MPIT_UCX_FOR_MESSAGES "|OMPI_MCA_pml_ucx_*)", .listed = {"pml_ucx_priority"},
     .in_use = "the pml is ucx", .works_if = MPIT_ANY_TRANSPORT},
    {"UCX_*", .listed = {"@(pml_ucx_priority|spml_ucx_priority|coll_@(ucc|hcoll)_enable)"}},
    {"UCX_*", .unless_set = "btl_uct_memory_domains",
     .idle = "UCX read it, but Open MPI chose another pml", .idle_unless = WINDOWS},

    {"@(" MPIT_LIBFABRIC_FOR_MESSAGES "|OMPI_MCA_mtl?(_ofi_*))",
     .listed = {"pml_cm_*", "mtl_ofi_priority"}, .in_use = "the pml is cm, with libfabric",
     .works_if = MPIT_ANY_TRANSPORT},
    {"FI_*", .listed = {"pml_cm_*"}},
    {"FI_*", .listed = {"btl_usnic_*"}},
    {"FI_*", .unless_set = "btl_ofi_mode",
     .idle = "libfabric read it, but Open MPI sent the messages another way",
     .idle_unless = WINDOWS},
    {0},
};
