/* What each rank published as it started: the job's row and the variables. */
#ifndef MPIT_DAEMON_CATALOG_H
#define MPIT_DAEMON_CATALOG_H

#include "daemon/host.h"

/* Leaves the report empty if the page holds nonsense. */
void catalog_read(const struct member *member, struct report *report);
/* Adds a rank_value for each variable whose value is not the one in `first`. */
void catalog_compare(const struct member *member, const struct report *first, struct report *out);

#endif
