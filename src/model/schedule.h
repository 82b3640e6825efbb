/* Whose turn it is in a trial. Batches are numbered, and each `candidates` of them are a round, in
 * which every candidate has one. The order is new in each round, and depends on nothing but the
 * arguments, so ranks need not tell one another. */
#ifndef MPIT_MODEL_SCHEDULE_H
#define MPIT_MODEL_SCHEDULE_H

#include "util/base.h"

static inline uint32_t schedule_candidate(uint64_t seed, uint32_t candidates, uint64_t batch)
{
    /* Follows one place through the swaps of a Fisher-Yates shuffle. */
    uint64_t round = hash_mix(seed, batch / candidates);
    uint32_t place = (uint32_t)(batch % candidates);
    for (uint32_t last = candidates - 1; last > 0; last--) {
        uint32_t other = (uint32_t)(hash_mix(round, last) % (last + 1));
        place = place == last ? other : place == other ? last : place;
    }
    return place;
}

#endif
