/* What a reading says about a job: who waits in what, and who holds the others up. */
#ifndef MPIT_TUI_HEALTH_H
#define MPIT_TUI_HEALTH_H

#include "tui/canvas.h"
#include "tui/model.h"

#define LONG_WAIT 3.0 /* seconds in one call, from which a rank counts as held up */
#define LATELY 5.0    /* seconds over which a running job's functions are compared */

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
void rank_groups_free(struct rank_groups *rank_groups);
size_t rank_group_size(const struct rank_group *rank_group);
/* Adds "ranks 0-2". */
void rank_group_name(struct buffer *out, const struct rank_group *rank_group);
/* Adds "MPI_Recv from 0, tag 42 on world", "outside MPI" or "died in MPI_Bcast on world". */
void describe_activity(struct buffer *out, const struct report *job, const struct rank *rank,
                       bool with_peer);
/* "rank 3" or "ranks 0-2", for a list as in rows.h. */
const char *rank_or_ranks(const char *list);
/* Adds "rank 0 waits for rank 1, which waits for rank 0" if held-up ranks form such a ring in
 * world. False if they do not. */
bool describe_ring(struct buffer *out, const struct report *job);

/* Shares of time in MPI. The rank with the least computes the longest, so the rest wait for it. */
struct balance {
    size_t ranks; /* with a known share; with none, the rest means nothing */
    double mean, least, most;
    int64_t least_rank, most_rank;
    double imbalance; /* mean - least: the time that even work would save */
};

struct balance balance_of(const struct model *model);

struct verdict {
    enum role role;
    const char *word; /* "Healthy" */
    struct buffer text;
};

/* `overdue` is how old a reading may be before it counts as stale. The caller frees the text. */
struct verdict health_verdict(const struct model *model, double clock, double overdue);

#endif
