/* Which of a variable's settings counts for a call: of those whose range has the call's size, the
 * one with the highest stamp. A stamp is the number of the change that gave the value. Ranks route
 * calls by this rule, and commands tell what is in force by it. */
#ifndef MPIT_MODEL_PRECEDENCE_H
#define MPIT_MODEL_PRECEDENCE_H

#include "model/sizes.h"
#include "util/base.h"

/* How one setting stands for calls of `bytes`. */
struct precedence {
    int64_t stamp;
    struct sizes sizes;
    uint64_t bytes;
    bool counts;
    bool hidden; /* one later setting has all its sizes, so it counts for no call */
};

static inline struct precedence precedence_of(int64_t stamp, struct sizes sizes, uint64_t bytes)
{
    return (struct precedence){stamp, sizes, bytes, sizes_have(sizes, bytes), false};
}

/* Call this with each setting of the same variable, in any order. */
static inline void precedence_against(struct precedence *setting, int64_t stamp, struct sizes sizes)
{
    if (stamp <= setting->stamp)
        return;
    setting->counts &= !sizes_have(sizes, setting->bytes);
    setting->hidden |= sizes_cover(sizes, setting->sizes);
}

/* Narrows a band around `bytes`, so that a setting for `sizes` neither starts nor stops inside it.
 */
static inline void band_narrow(struct sizes *band, uint64_t bytes, struct sizes sizes)
{
    const uint64_t ends[] = {sizes.from, sizes.before};
    for (size_t i = 0; i < COUNT_OF(ends); i++) {
        if (ends[i] <= bytes)
            band->from = GREATER(band->from, ends[i]);
        else
            band->before = LESSER(band->before, ends[i]);
    }
}

#endif
