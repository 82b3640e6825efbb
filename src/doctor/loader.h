/* Questions to this node's dynamic loader. As under ldd, it maps a file and its libraries, says
 * what it did, and exits without running them. */
#ifndef MPIT_DOCTOR_LOADER_H
#define MPIT_DOCTOR_LOADER_H

#include <limits.h>

#include "util/buffer.h"

const char *loader_path(void);
/* The ELF machine number of the files that it can load. */
int loader_machine(void);
/* Fills an empty `answer`. `preload` replaces LD_PRELOAD, and `folders` goes before
 * LD_LIBRARY_PATH; both may be empty. False if the loader gave up. */
bool loader_ask(struct buffer *answer, const char *file, const char *preload, const char *folders);
/* Where the answer tells of the search for a library, or NULL if there was none. */
const char *loader_search(const struct buffer *answer, const char *name);
/* Steps through the files that a search tried. An empty path stands for a look in the cache. */
bool loader_next_try(const char **search, char path[PATH_MAX]);

#endif
