/* The settings that keep Open MPI from its faster transports, and those that are worth a try. */
#include "layer-causes.h"
#include "openmpi/openmpi.h"

#define OB1 "pml_ob1_priority" /* listed only while ob1, and so the btls, are in use */

const struct mpit_cause openmpi_causes[] = {
    {"btl", ":5", MPIT_TCP_ON_HOST, MPIT_LACKS, "vader", .fix = "vader", .effect = NO_SHARED_MEMORY,
     .if_listed = OB1},
    {"btl", "5:", MPIT_TCP_ON_HOST, MPIT_LACKS, "@(sm|vader)", .fix = "sm",
     .effect = NO_SHARED_MEMORY, .if_listed = OB1},
    {"pml", NULL, MPIT_TCP_ON_HOST, MPIT_IS, "cm", .fix = "ob1",
     .effect = "sends even these messages through the network's library"},

    /* With no fix, the choice is left to the library, which may have been built without UCX. */
    {"pml", NULL, MPIT_NO_RDMA, MPIT_LACKS, "ucx", "cm", .effect = "leaves out UCX"},

    /* The mechanisms are numbered xpmem, cma, knem, none, and from version 4 on, emulated. */
    {"btl_vader_single_copy_mechanism", ":5", MPIT_NO_SINGLE_COPY, MPIT_IS, "[34]", .fix = "cma",
     .effect = NO_SINGLE_COPY, .if_listed = OB1},
    {"smsc", "5:", MPIT_NO_SINGLE_COPY, MPIT_LACKS, "cma", "@(xpmem|knem)",
     .effect = NO_SINGLE_COPY, .if_listed = OB1},

    {"btl_vader_eager_limit", ":5", MPIT_LOW_EAGER_LIMIT, MPIT_BELOW, .usual = 4096, .fix = "4096",
     .effect = LOW_EAGER_LIMIT, .if_listed = OB1, .transport = "shared-memory"},
    {"btl_sm_eager_limit", "5:", MPIT_LOW_EAGER_LIMIT, MPIT_BELOW, .usual = 4096, .fix = "4096",
     .effect = LOW_EAGER_LIMIT, .if_listed = OB1, .transport = "shared-memory"},
    {"btl_tcp_eager_limit", NULL, MPIT_LOW_EAGER_LIMIT, MPIT_BELOW, .usual = 65536, .fix = "65536",
     .effect = LOW_EAGER_LIMIT, .if_listed = OB1, .transport = "tcp"},
    LAYER_CAUSES(OB1),
    {0},
};

#define WITHIN_A_HOST .if_listed = OB1, .transport = "shared-memory"
#define SINGLE_COPY WITHIN_A_HOST, .if_bytes = 4096

/* An eager limit stays within the btl's max_send_size. */
const struct mpit_candidate openmpi_candidates[] = {
    {"btl_vader_eager_limit", ":5", .least = 256, .most = 32768, WITHIN_A_HOST},
    {"btl_sm_eager_limit", "5:", .least = 256, .most = 32768, WITHIN_A_HOST},
    {"btl_tcp_eager_limit", .least = 4096, .most = 131072, .if_listed = OB1, .transport = "tcp"},
    {"btl_vader_single_copy_mechanism", ":5", "xpmem cma knem none", SINGLE_COPY},
    {"smsc", "5:", "^cma,xpmem,knem", SINGLE_COPY},
    {"smsc", "5:", "cma", .if_built = "smsc_xpmem_priority", SINGLE_COPY},
    {"smsc", "5:", "knem", .if_built = "smsc_knem_priority", SINGLE_COPY},
    {"pml", .values = "ob1", .unless_listed = OB1},
    /* Left to itself, UCX stands aside unless the host has one of a few adapters. */
    {"pml", .values = "ucx", .with = "OMPI_MCA_pml_ucx_tls=any OMPI_MCA_pml_ucx_devices=any",
     .if_listed = OB1, .if_built = "pml_ucx_priority"},
    {"mpi_yield_when_idle", .values = "0 1"},
    UCX_CANDIDATES(OB1),
    {0},
};
