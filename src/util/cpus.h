/* A set of CPUs, which are hardware threads as Linux numbers them. Start it zeroed. */
#ifndef MPIT_UTIL_CPUS_H
#define MPIT_UTIL_CPUS_H

#include <stdbool.h>
#include <stdint.h>

#include "util/buffer.h"

enum { MOST_CPUS = 4096 };

/* It has the layout of the kernel's masks. */
struct cpus {
    uint64_t bits[MOST_CPUS / 64];
};

/* Reads a list such as "0-3,8", up to the first character that is not part of one. NULL is empty.
 */
struct cpus cpus_parse(const char *list);
/* Adds such a list. */
void cpus_text(struct buffer *out, const struct cpus *cpus);

/* The lowest one from `first` on, or -1. */
int cpus_next(const struct cpus *cpus, int first);
int cpus_count(const struct cpus *cpus);
bool cpus_has(const struct cpus *cpus, int64_t cpu);
void cpus_put(struct cpus *cpus, int64_t cpu);
void cpus_add(struct cpus *cpus, const struct cpus *more);
bool cpus_overlap(const struct cpus *a, const struct cpus *b);
bool cpus_within(const struct cpus *part, const struct cpus *whole);

#endif
