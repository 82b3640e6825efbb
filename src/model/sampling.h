/* How often the daemon looks at a host's ranks. Whoever judges a sampled time needs this too. */
#ifndef MPIT_MODEL_SAMPLING_H
#define MPIT_MODEL_SAMPLING_H

#include "util/base.h"

#define SAMPLING_WATCHED (6 * NS_PER_MS)

/* The mean interval while nobody watches. It grows so that a full node costs no more than a few
 * ranks do. */
static inline int64_t sampling_unwatched(size_t ranks_on_host)
{
    return SAMPLING_WATCHED + (int64_t)LESSER(ranks_on_host, 512) * (NS_PER_MS / 9);
}

#endif
