/* Which ranks wait in which calls, and for whom. */
#ifndef MPIT_DIAGNOSE_WAITS_H
#define MPIT_DIAGNOSE_WAITS_H

#include "model/report.h"
#include "util/buffer.h"

bool rank_is_held_up(const struct rank *rank);

/* Ranks that are doing the same thing. */
struct rank_group {
    const struct rank *like; /* one of them */
    bool mixed_peers;
    double shortest, longest; /* in the call so far */
    struct buffer ranks;      /* of int64_t, ascending */
};

struct rank_groups {
    struct rank_group *rows; /* longest wait first */
    size_t count;
};

struct rank_groups rank_groups_find(const struct report *job);
void rank_groups_free(struct rank_groups *groups);
size_t rank_group_size(const struct rank_group *group);
/* Adds "ranks 0-2". */
void rank_group_name(struct buffer *out, const struct rank_group *group);
/* Adds "MPI_Recv from 0, tag 42 on world", "outside MPI" or "died in MPI_Bcast on world". */
void describe_activity(struct buffer *out, const struct report *job, const struct rank *rank,
                       bool with_peer);
/* "rank 3" or "ranks 0-2", for a list as in rows.h. */
const char *rank_or_ranks(const char *list);

#endif
