/* Keeps the `peers` table within a bound, by merging the rows of hosts and then of groups of hosts.
 *
 * Only the head knows which host has each rank. It encloses that map with its question, so that
 * every daemon can merge before it answers. */
#ifndef MPIT_DAEMON_PEERS_MERGE_H
#define MPIT_DAEMON_PEERS_MERGE_H

#include "model/report.h"
#include "util/buffer.h"

enum { MOST_PEERS = 1 << 16, PEERS_OF_ANY_BRANCH = 4096 + 64 };

/* The head's. Start it zeroed. Hosts are numbered in the order of their lowest ranks. */
struct host_map {
    struct buffer packed;
    struct report first_ranks; /* each host's, with only `rank` and `host` */
    bool is_whole;
};

/* Whether a job of this size can have so many rows that any daemon must merge them. */
static inline bool peers_need_map(int64_t ranks)
{
    return ranks * (ranks + 1) > PEERS_OF_ANY_BRANCH;
}

/* From a `ranks` table that is in order. */
void host_map_make(struct host_map *map, const struct report *job);
void host_map_free(struct host_map *map);

/* Leaves one row for each pair, in order. `share` is the part of the job's hosts that the rows are
 * from. With no map, which may be any bytes at all, nothing is merged by host. */
void peers_merge(struct report *report, const struct buffer *packed_map, double share);
/* Gives merged rows their hosts' names. */
void peers_name_hosts(struct report *report, const struct host_map *map);

#endif
