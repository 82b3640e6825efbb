#include "daemon/cluster.h"

#include "daemon/merge.h"

#define TIMEOUT (2 * NS_PER_S)
#define TIMEOUT_PER_RANK (NS_PER_S / 20000) /* for rows */

int64_t cluster_ranks(const struct tree *tree)
{
    const struct host *host = tree->host;
    return host->tree_place.nodes ? host->tree_place.ranks : (int64_t)host->count;
}

struct answer cluster_ask(struct tree *tree, struct question question,
                          const struct buffer *enclosed, struct report *rows)
{
    struct answer answer = {.rows = rows};
    int64_t now = clock_ns();
    question.serial = GREATER(now, tree->serial + 1);
    question.timeout = TIMEOUT + (rows ? cluster_ranks(tree) * TIMEOUT_PER_RANK : 0);
    tree_ask(tree, &question, enclosed ? enclosed : &(struct buffer){0}, &answer);
    answer.head.has_gaps |= answer.head.rank_counts.hosts < tree->host->tree_place.nodes;
    return answer;
}

void cluster_update(struct tree *tree)
{
    if (tree->count && clock_ns() - tree->serial > RANK_COUNTS_INTERVAL)
        cluster_ask(tree, (struct question){.kind = ASK_RANK_COUNTS}, NULL, NULL);
}

/* Those that were never heard of. The rows are in order, and stay so. */
static void add_missing_ranks(struct report *report, int64_t size)
{
    size_t known = report->ranks.count;
    for (int64_t rank = (int64_t)known; rank < size; rank++)
        REPORT_ADD(report, ranks)->state = RANK_STALE;
    if (report->failed || known >= (size_t)size)
        return;
    struct rank *rows = report->ranks.rows, missing = rows[known];
    for (int64_t rank = size - 1; rank >= 0; rank--) {
        missing.rank = rank;
        rows[rank] = known && rows[known - 1].rank >= rank ? rows[--known] : missing;
    }
}

/* It is made again only when hosts that were never heard of may answer. */
static void map_hosts(struct tree *tree)
{
    struct host_map *map = &tree->host_map;
    if (map->is_whole || !peers_need_map(cluster_ranks(tree)) ||
        tree_rank_counts(tree).hosts <= (int64_t)map->first_ranks.ranks.count)
        return;
    struct report rows = {0};
    cluster_ask(tree, (struct question){.kind = ASK_ROWS, .parts = PART_COUNTERS}, NULL, &rows);
    add_missing_ranks(&rows, cluster_ranks(tree));
    host_map_make(map, &rows);
    report_free(&rows);
}

void cluster_report(struct tree *tree, struct report *report, unsigned parts, bool watched)
{
    if (!tree_rank_counts(tree).idle.longest_wait_ns)
        parts &= ~(unsigned)PART_WAITS;
    if (parts & PART_PEERS)
        map_hosts(tree);
    parts |= parts & PART_COUNTERS ? PART_SIZE_COUNTS : 0;
    cluster_ask(tree, (struct question){.kind = ASK_ROWS, .parts = parts, .watched = watched},
                parts & PART_PEERS ? &tree->host_map.packed : NULL, report);
    if (parts & PART_PEERS)
        peers_name_hosts(report, &tree->host_map);
    if (parts & PART_COUNTERS) {
        merge_sizes_into_calls(report);
        add_missing_ranks(report, cluster_ranks(tree));
    }
}

void cluster_report_comms(struct tree *tree, struct report *report)
{
    cluster_ask(tree, (struct question){.kind = ASK_COMMS}, NULL, report);
}

struct progress_list cluster_progress(struct tree *tree)
{
    struct answer answer = cluster_ask(tree, (struct question){.kind = ASK_PROGRESS}, NULL, NULL);
    struct buffer *rows = &answer.progress_list;
    bool whole = !answer.head.has_gaps && !rows->failed;
    return (struct progress_list){(struct progress *)rows->data,
                                  whole ? rows->size / sizeof(struct progress) : 0};
}

int64_t cluster_silent_hosts(const struct tree *tree)
{
    int64_t silent = tree->host->tree_place.nodes - tree_rank_counts(tree).hosts;
    return GREATER(silent, 0);
}

bool cluster_is_over(const struct tree *tree)
{
    return host_is_over(tree->host) && !tree_rank_counts(tree).running;
}

enum job_state cluster_state(const struct tree *tree)
{
    struct rank_counts counts = tree_rank_counts(tree);
    return counts.died ? JOB_ABORTED : counts.running ? JOB_RUNNING : JOB_FINISHED;
}
