/* Sets of ranks or CPUs, written as "0-2,5". Any text may be given, and NULL is the empty set. */
#ifndef MPIT_UTIL_RANGES_H
#define MPIT_UTIL_RANGES_H

#include <stdint.h>

#include "util/buffer.h"

/* Adds the text's numbers to a set that is being gathered, which starts as a zeroed buffer. */
void ranges_add(struct buffer *set, const char *text);
/* Adds the set's text to `out`, in order and without repeats, and frees the set. */
void ranges_text(struct buffer *out, struct buffer *set);

/* The rest take text that is in order. */
bool ranges_has(const char *text, int64_t number);
int64_t ranges_count(const char *text);
/* Adds the text of the numbers that are in `all` and not in `without`. */
void ranges_subtract(struct buffer *out, const char *all, const char *without);

#endif
