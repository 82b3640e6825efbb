/* Ranges of call sizes. A call's size is the bytes that mpit counts for it on one rank. As text, a
 * range is FROM:BEFORE, and either may be left out: "64k:", ":4k". NULL is all sizes. */
#ifndef MPIT_MODEL_SIZES_H
#define MPIT_MODEL_SIZES_H

#include "model/collective.h"
#include "util/text.h"

struct sizes {
    uint64_t from, before;
};

#define SIZES_ALL ((struct sizes){0, UINT64_MAX})

static inline bool sizes_have(struct sizes sizes, uint64_t bytes)
{
    return bytes >= sizes.from && bytes < sizes.before;
}

static inline bool sizes_cover(struct sizes outer, struct sizes inner)
{
    return outer.from <= inner.from && outer.before >= inner.before;
}

static inline bool sizes_overlap(struct sizes a, struct sizes b)
{
    return a.from < b.before && b.from < a.before;
}

static inline bool sizes_are_all(struct sizes sizes)
{
    return sizes_cover(sizes, SIZES_ALL);
}

static inline unsigned size_bit_of(uint64_t bytes)
{
    return 63U ^ (unsigned)__builtin_clzll(bytes | 1);
}

/* Class k is calls of 4^k bytes up to 4^(k+1); class 0 includes those of none. */
static inline unsigned size_class_of(uint64_t bytes)
{
    return size_bit_of(bytes) / 2;
}

struct sizes sizes_of_class(unsigned size_class);

int sizes_parse(struct sizes *sizes, const char *typed, struct mpit_error *err);
/* For text from a row. If that is not a range, it gives one that has no size in it. */
struct sizes sizes_of(const char *text);
/* The one spelling that rows have. */
struct phrase sizes_spelt(struct sizes sizes);
/* " for sizes 64k:", or "" for NULL. */
struct phrase sizes_suffix(const char *text);

/* Whether MPI makes a call's size the same on every rank, so that they can all choose by it. */
bool sizes_are_shared(enum collective collective);

#endif
