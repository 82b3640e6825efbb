/* The settings that keep MPICH from its faster transports. */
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
