/* A layer is a set of collective settings. It never changes once made, so communicators share it.
 * Each has two: what job-wide changes gave it, and its own. NULL is the empty layer. */
#ifndef MPIT_BACKEND_LAYER_H
#define MPIT_BACKEND_LAYER_H

#include "mpit/backend/rank.h"
#include "mpit/mpi_t/cvar.h"

struct hold {
    const struct cvar *cvar;
    int value;
};

struct holds {
    size_t count;
    struct hold each[12];
};

/* Trades the values in `holds` with the library's. Doing it twice puts everything back. */
static inline void holds_exchange(struct holds *holds)
{
    for (struct hold *hold = holds->each; hold < holds->each + holds->count; hold++)
        hold->value = cvar_exchange(hold->cvar, hold->value);
}

struct layer_entry {
    struct hold holds[3]; /* the setting, then what it needs; unused ones have no cvar */
    enum collective collective;
    enum mpit_route route;
    const char *component; /* that reads the setting, or NULL */
    unsigned conditions;
    struct sizes sizes;
    uint32_t stamp;
    bool neutral;
};

struct layer {
    _Atomic int references;
    size_t count;
    struct layer_entry entries[];
};

/* A new layer: `base` with these collective settings carried out. NULL if this rank
 * cannot hold one of them, or has no memory. */
struct layer *layer_with(const struct layer *base, const struct order_setting *settings,
                         size_t count);
struct layer *layer_share(struct layer *layer);
void layer_release(struct layer *layer);

#endif
