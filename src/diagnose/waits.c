#include "diagnose/waits.h"

#include <math.h>

#include "model/comms.h"
#include "util/base.h"

enum { MOST_WITH_PEERS = 16, MOST_RANK_GROUPS = 256 };

bool rank_is_held_up(const struct rank *rank)
{
    return rank->call && rank->call_seconds >= LONG_WAIT && rank->state == RANK_RUNNING;
}

static bool same_peer(const struct rank *a, const struct rank *b)
{
    return a->peer == b->peer && a->tag == b->tag;
}

static bool belongs(const struct rank *rank, const struct rank *like, bool by_peer)
{
    return same(rank->call, like->call) && same(rank->comm, like->comm) &&
           rank->state == like->state && rank_is_held_up(rank) == rank_is_held_up(like) &&
           (!by_peer || same_peer(rank, like));
}

/* False if there would be more than `most`. */
static bool gather(struct rank_groups *groups, const struct report *job, bool by_peer, size_t most)
{
    groups->rows = calloc(most, sizeof *groups->rows);
    FOR_EACH (rank, job->ranks) {
        size_t place = 0;
        while (place < groups->count && !belongs(rank, groups->rows[place].like, by_peer))
            place++;
        if (!groups->rows || (place == most && by_peer))
            return false;
        if (place == most) /* so many are not read one by one */
            continue;
        struct rank_group *group = &groups->rows[place];
        if (place == groups->count)
            groups->rows[groups->count++] = (struct rank_group){rank, false, NAN, NAN, {0}};
        group->mixed_peers |= !same_peer(rank, group->like);
        group->shortest = fmin(group->shortest, rank->call_seconds);
        group->longest = fmax(group->longest, rank->call_seconds);
        buffer_add(&group->ranks, &rank->rank, sizeof rank->rank);
    }
    return true;
}

/* Held-up ranks come first, and among them the largest group; the order is then steady. */
static int by_concern(const void *a, const void *b)
{
    const struct rank_group *first = a, *second = b;
    int held = rank_is_held_up(second->like) - rank_is_held_up(first->like);
    if (held)
        return held;
    if (first->ranks.size != second->ranks.size)
        return first->ranks.size > second->ranks.size ? -1 : 1;
    return (first->like > second->like) - (first->like < second->like);
}

struct rank_groups rank_groups_find(const struct report *job)
{
    struct rank_groups groups = {0};
    if (!gather(&groups, job, true, MOST_WITH_PEERS)) {
        rank_groups_free(&groups);
        gather(&groups, job, false, MOST_RANK_GROUPS);
    }
    if (groups.count)
        qsort(groups.rows, groups.count, sizeof *groups.rows, by_concern);
    return groups;
}

void rank_groups_free(struct rank_groups *groups)
{
    FOR_EACH (group, *groups)
        buffer_free(&group->ranks);
    free(groups->rows);
    *groups = (struct rank_groups){0};
}

size_t rank_group_size(const struct rank_group *group)
{
    return group->ranks.size / sizeof(int64_t);
}

void rank_group_name(struct buffer *out, const struct rank_group *group)
{
    struct buffer list = {0};
    if (group->like->rank >= 0)
        text_ranges(&list, (const int64_t *)group->ranks.data, rank_group_size(group));
    if (list.size > 24 || !list.size)
        buffer_printf(out, "%zu rank%s", rank_group_size(group),
                      rank_group_size(group) == 1 ? "" : "s");
    else
        buffer_printf(out, "%s %s", rank_or_ranks(list.data), list.data);
    buffer_free(&list);
}

const char *rank_or_ranks(const char *list)
{
    return strpbrk(list, ",-") ? "ranks" : "rank";
}

static bool sends(const char *call)
{
    return strcasestr(call, "send") && !strcasestr(call, "sendrecv");
}

void describe_activity(struct buffer *out, const struct report *job, const struct rank *rank,
                       bool with_peer)
{
    if (rank->state != RANK_RUNNING)
        buffer_printf(out, "%s%s", text_or(rank_state_word(rank->state), "-"),
                      rank->call ? " in " : "");
    else if (!rank->call)
        buffer_printf(out, "outside MPI");
    buffer_printf(out, "%s", text_or(rank->call, ""));
    if (with_peer && rank->call && rank->peer != UNKNOWN)
        buffer_printf(out, " %s %s, tag %s", sends(rank->call) ? "to" : "from",
                      rank->peer < 0 ? "any" : text_number(rank->peer).s,
                      rank->tag < 0 ? "any" : text_number(rank->tag).s);
    if (rank->comm)
        buffer_printf(out, " on %s", comm_label(job, rank->comm));
}
