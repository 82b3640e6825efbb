/* The pages of simulated-nodes.c: those of a solver on a grid of ranks, as the shim would fill
 * them. */
#ifndef MPIT_BENCH_SIMULATED_RANKS_H
#define MPIT_BENCH_SIMULATED_RANKS_H

#include "daemon/host.h"

/* For the rank at `place` among the `each` of its host. The page starts as zeroes. */
void simulated_rank(struct page *page, const struct tree_place *host, int32_t each, int32_t place,
                    int32_t peers);
/* Its environment and software. */
void simulated_context(struct page *page);
/* Adds a second's calls. */
void simulated_step(struct page *page, uint64_t random);

#endif
