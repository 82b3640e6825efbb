/* One job's `sites` from many threads' and hosts', and their names. */
#ifndef MPIT_DAEMON_SITES_MERGE_H
#define MPIT_DAEMON_SITES_MERGE_H

#include "model/report.h"
#include "symbols/symbols.h"

enum {
    MOST_ADDRESSES_SENT = 4000, /* by one daemon; several may turn out to be one line */
    MOST_SITES = 1000,
};

/* Leaves one row for each function and address, or source line if it has one, with the costliest
 * first. Those beyond `most` are summed into a row with no object for each function. */
void sites_merge(struct report *report, size_t most);
/* Fills in the names that are known, and has the others looked up. True if there are no others. */
bool sites_name(struct report *report, struct symbols *symbols);

#endif
