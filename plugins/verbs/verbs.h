/* The verbs plugin's reading of sysfs, which is where the kernel keeps a port's counters. */
#ifndef MPIT_VERBS_H
#define MPIT_VERBS_H

#include "mpit-fabric.h"

/* Calls `each` for the entries of a folder, in order. Gives their number, or -1 with errno set. */
int sysfs_each(int parent, const char *folder,
               void (*each)(int folder, const char *name, const void *context),
               const void *context);
/* A file's first line, or an empty one. */
struct line {
    char s[64];
} sysfs_line(int folder, const char *name);

/* `port` is the port's open folder. */
void counters_read(int port, const struct mpit_fabric_sink *sink);

#endif
