/* Mappings that cost a rank only the pages that are touched, even after mlockall(MCL_FUTURE). */
#ifndef MPIT_UTIL_MEMORY_H
#define MPIT_UTIL_MEMORY_H

#include <stddef.h>

/* Shares the start of that file, or gives private zeroes if fd is -1. NULL sets errno. */
void *memory_map(int fd, size_t size);

#endif
