/* What the calling process has mapped that could carry messages. */
#ifndef MPIT_PROC_MAPPINGS_H
#define MPIT_PROC_MAPPINGS_H

#include <stdbool.h>
#include <stdint.h>

struct mappings {
    int64_t shared_bytes; /* writable, and shared with other processes; -1 if unknown */
    char device[48]; /* a network adapter that it drives itself, such as "infiniband/uverbs0" */
};

/* It leaves out mpit's own memory, and the files for which `is_ignored` is true. */
void mappings_read_own(struct mappings *found, bool (*is_ignored)(const char *path));

#endif
