/* Causes and candidates for UCX and libfabric, for any library that is built on them. `UNLESS`
 * is an MPI_T variable that is listed only when they do not carry messages within a host. */
#ifndef MPIT_PLUGINS_LAYER_CAUSES_H
#define MPIT_PLUGINS_LAYER_CAUSES_H

#include "mpit-plugin.h"

#define NO_SHARED_MEMORY "leaves out shared memory"
#define NO_RDMA "leaves out RDMA"
#define NO_SINGLE_COPY "turns single copies off"
#define LOW_EAGER_LIMIT "makes a sender of more bytes wait for the receiver"

#define TCP_PROVIDERS "@(tcp|net|sockets)*"

/* clang-format off */
/* UCX_TLS takes aliases: sm and shm include cma, mm does not (ucp/core/ucp_context.c). UCX works out
 * its own threshold, which comes to about 8 KiB. */
#define LAYER_CAUSES(UNLESS)                                                                       \
    {"UCX_TLS", NULL, MPIT_TCP_ON_HOST, MPIT_LACKS, "@(sm|shm|mm|posix|sysv)", "all",              \
     .fix = "sm", .effect = NO_SHARED_MEMORY},                                                     \
    {"UCX_TLS", NULL, MPIT_NO_RDMA, MPIT_LACKS, "@(ib|rc|dc|ud|srd)?(_*)", "all",                  \
     .fix = "ib", .effect = NO_RDMA},                                                              \
    {"UCX_NET_DEVICES", NULL, MPIT_NO_RDMA, MPIT_LACKS, "*:[0-9]*", "all",                         \
     .effect = "leaves out the RDMA ports"},                                                       \
    {"UCX_TLS", NULL, MPIT_NO_SINGLE_COPY, MPIT_LACKS, "cma", "@(sm|shm|knem|xpmem|all)",          \
     .fix = "cma", .effect = NO_SINGLE_COPY, .unless_listed = (UNLESS)},                           \
    {"UCX_RNDV_THRESH", NULL, MPIT_LOW_EAGER_LIMIT, MPIT_BELOW, .usual = 8192,                     \
     .effect = LOW_EAGER_LIMIT, .unless_listed = (UNLESS)},                                        \
    {"FI_PROVIDER", NULL, MPIT_NO_RDMA, MPIT_IS, TCP_PROVIDERS, .effect = NO_RDMA}

#define UCX_CANDIDATES(UNLESS)                                                                     \
    {"UCX_RNDV_THRESH", .least = 256, .most = 1 << 20, .usual = 8192, .layer = "ucx",              \
     .unless_listed = (UNLESS)},                                                                   \
    {"UCX_TLS", .values = "self,sm", .layer = "ucx", .unless_listed = (UNLESS),                    \
     .if_one_host = true},                                                                         \
    {"UCX_TLS", .values = "self,mm", .layer = "ucx", .unless_listed = (UNLESS), .if_bytes = 8192,  \
     .if_one_host = true}
/* clang-format on */

#endif
