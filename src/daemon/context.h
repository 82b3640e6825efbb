/* The tables of PART_CONTEXT, from the pages to the head.
 *
 * Between hosts, every row lists its ranks in full, and `use` says only what the ranks saw:
 * `unused` stands for a variable that was read only when mpit opened MPI_T. A row with no name
 * lists the ranks of which its value, one of the three below, is true. */
#ifndef MPIT_DAEMON_CONTEXT_H
#define MPIT_DAEMON_CONTEXT_H

#include "daemon/host.h"

#define RANKS_HEARD "heard"
#define RANKS_WITH_SECRETS "secrets"
#define RANKS_WITH_TOO_MUCH "too-much"

/* Adds the rows of this host's ranks. */
void context_report(const struct host *host, struct report *report);
/* How many variables have been read, summed over this host's ranks. */
size_t context_count_read(const struct host *host);
/* Folds the rows that are alike, and keeps the number of values of a variable within bounds. */
void context_merge(struct report *report);
/* At the head: gives the merged rows their final form, but for vars/env-verdict.h. Notes on what
 * was left out go into `notes`. */
void context_finish(struct report *report, const struct host *host, int64_t ranks,
                    struct report *notes);

#endif
