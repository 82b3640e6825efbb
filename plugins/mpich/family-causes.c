/* The settings that keep MPICH from its faster transports, and those that are worth a try. */
#include "layer-causes.h"
#include "mpich/family.h"

#define OWN_CMA "MPIR_CVAR_CH4_CMA_ENABLE"
#define AS_IF_APART "treats ranks of a host as if they were on different hosts"

const struct mpit_cause mpich_causes[] = {
    {"MPIR_CVAR_NOLOCAL", NULL, MPIT_TCP_ON_HOST, MPIT_IS, "@(1|true)", .fix = "0",
     .effect = AS_IF_APART},
    {"MPIR_CVAR_ODD_EVEN_CLIQUES", NULL, MPIT_TCP_ON_HOST, MPIT_IS, "@(1|true)", .fix = "0",
     .effect = AS_IF_APART},
    {"MPIR_CVAR_NUM_CLIQUES", NULL, MPIT_TCP_ON_HOST, MPIT_IS, "!(0|1)", .fix = "1",
     .effect = AS_IF_APART},
    {"MPIR_CVAR_OFI_USE_PROVIDER", NULL, MPIT_NO_RDMA, MPIT_IS, TCP_PROVIDERS, .effect = NO_RDMA},
    {OWN_CMA, NULL, MPIT_NO_SINGLE_COPY, MPIT_IS, "@(0|false)", .fix = "1",
     .effect = NO_SINGLE_COPY},
    LAYER_CAUSES(OWN_CMA),
    {0},
};

#define SINGLE_COPY .transport = "shared-memory", .if_bytes = 8192

const struct mpit_candidate mpich_candidates[] = {
    {OWN_CMA, .values = "0 1", SINGLE_COPY},
    {"MPIR_CVAR_CH4_IPC_CMA_P2P_THRESHOLD", .least = 1024, .most = 1 << 20, SINGLE_COPY},
    {"MPIR_CVAR_NEMESIS_SHM_EAGER_MAX_SZ", .least = 256, .most = 65536, .usual = 65536,
     .transport = "shared-memory"},
    {"MPIR_CVAR_ENABLE_HEAVY_YIELD", .values = "0 1"},
    UCX_CANDIDATES(OWN_CMA),
    {0},
};
