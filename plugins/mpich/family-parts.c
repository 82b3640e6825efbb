#include "mpich/family.h"

/* The library starts one network module, and only that one reads these names. Within a host it
 * has shared memory of its own, unless UCX is its only module (src/mpid/ch4/subconfigure.m4). */
const struct mpit_part mpich_parts[] = {
    {"@(" MPIT_UCX_FOR_MESSAGES ")", .build = "*Device:*ch4:ucx\n!(*shmmods*)",
     .in_use = "this build sends all messages through UCX", .works_if = MPIT_ANY_TRANSPORT},
    {"@(" MPIT_UCX_FOR_MESSAGES ")", .in_use = "the library started UCX",
     .works_if = MPIT_NETWORK_TRANSPORT},
    {"@(" MPIT_LIBFABRIC_FOR_MESSAGES ")", .in_use = "the library started libfabric",
     .works_if = MPIT_NETWORK_TRANSPORT},
    {0},
};
