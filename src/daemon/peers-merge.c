#include "daemon/peers-merge.h"

#include <math.h>

#include "daemon/merge.h"
#include "util/base.h"

enum { MOST_RANKS = 1 << 24, NO_HOST = -1 };

/* Evenly spaced ranks of one host. The usual placements need one run for each host. */
struct run {
    int32_t host, first, count, step;
};

struct unpacked_map {
    int32_t *host_of, *lowest_rank;
    int64_t ranks, hosts;
};

static int by_host_name(const void *a, const void *b)
{
    const struct rank *first = *(const struct rank *const *)a;
    const struct rank *second = *(const struct rank *const *)b;
    int order = strcmp(first->host, second->host);
    return order ? order : ORDER_OF(first->rank, second->rank);
}

static int by_rank(const void *a, const void *b)
{
    return ORDER_OF(((const struct rank *)a)->rank, ((const struct rank *)b)->rank);
}

/* NULL unless this is the lowest rank of some host. */
static const struct rank *first_rank(const struct host_map *map, int64_t rank)
{
    const struct report *firsts = &map->first_ranks;
    return firsts->ranks.count ? bsearch(&(struct rank){.rank = rank}, firsts->ranks.rows,
                                         firsts->ranks.count, sizeof(struct rank), by_rank)
                               : NULL;
}

static void pack_runs(struct host_map *map, const struct rank **ranks, size_t count)
{
    struct run run = {0};
    for (size_t i = 0; i < count; i++) {
        const struct rank *first = first_rank(map, ranks[i]->rank);
        int32_t rank = (int32_t)ranks[i]->rank;
        if (run.count == 1)
            run.step = rank - run.first;
        if (!first && rank == run.first + (int64_t)run.count * run.step) {
            run.count++;
            continue;
        }
        if (run.count)
            buffer_add(&map->packed, &run, sizeof run);
        run = (struct run){first ? (int32_t)(first - map->first_ranks.ranks.rows) : run.host, rank,
                           1, 0};
    }
    if (run.count)
        buffer_add(&map->packed, &run, sizeof run);
}

void host_map_make(struct host_map *map, const struct report *job)
{
    const struct rank **ranks = calloc(job->ranks.count + 1, sizeof(void *));
    size_t count = 0;
    if (!ranks)
        return;
    host_map_free(map);
    FOR_EACH (rank, job->ranks) {
        if (rank->host && rank->rank >= 0 && rank->rank < MOST_RANKS)
            ranks[count++] = rank;
    }
    qsort(ranks, count, sizeof(void *), by_host_name);
    struct report *firsts = &map->first_ranks;
    for (size_t i = 0; i < count; i++) {
        if (i && same(ranks[i - 1]->host, ranks[i]->host))
            continue;
        struct rank *first = REPORT_ADD(firsts, ranks);
        first->rank = ranks[i]->rank;
        first->host = report_text(firsts, ranks[i]->host);
    }
    if (firsts->ranks.count)
        qsort(firsts->ranks.rows, firsts->ranks.count, sizeof(struct rank), by_rank);
    pack_runs(map, ranks, count);
    map->is_whole = count == job->ranks.count && !firsts->failed && !map->packed.failed;
    free(ranks);
}

void host_map_free(struct host_map *map)
{
    buffer_free(&map->packed);
    report_free(&map->first_ranks);
    map->is_whole = false;
}

/* Gives its last rank, or -1 if it makes no sense. */
static int64_t read_run(const struct buffer *packed, size_t place, struct run *run)
{
    memcpy(run, packed->data + place * sizeof *run, sizeof *run);
    int64_t last = run->first + ((int64_t)run->count - 1) * run->step;
    bool sound = run->host >= 0 && run->host <= run->first && run->count > 0 &&
                 (run->step > 0 || run->count == 1) && last < MOST_RANKS;
    return sound ? last : -1;
}

/* It has no hosts if there is no map or no memory. The caller frees host_of. */
static struct unpacked_map unpack_map(const struct buffer *packed)
{
    struct unpacked_map map = {0};
    struct run run;
    size_t runs = packed->size / sizeof run;
    for (size_t i = 0; i < runs; i++) {
        int64_t last = read_run(packed, i, &run);
        if (last < 0)
            return (struct unpacked_map){0};
        map.ranks = GREATER(map.ranks, last + 1);
        map.hosts = GREATER(map.hosts, run.host + 1);
    }
    size_t size = (size_t)(map.ranks + map.hosts) * sizeof *map.host_of;
    if (!size || !(map.host_of = malloc(size)))
        return (struct unpacked_map){0};
    memset(map.host_of, NO_HOST, size);
    map.lowest_rank = map.host_of + map.ranks;
    while (runs--) { /* a host's lowest run is its first */
        read_run(packed, runs, &run);
        map.lowest_rank[run.host] = run.first;
        for (int32_t i = 0; i < run.count; i++)
            map.host_of[run.first + i * run.step] = run.host;
    }
    return map;
}

static int64_t group_of(const struct unpacked_map *map, int64_t rank, int64_t hosts)
{
    int32_t host = rank >= 0 && rank < map->ranks ? map->host_of[rank] : NO_HOST;
    int32_t lowest = host == NO_HOST ? NO_HOST : map->lowest_rank[host - host % hosts];
    return lowest == NO_HOST ? UNKNOWN : lowest;
}

static int by_pair(const void *a, const void *b)
{
    const struct peer *first = a, *second = b;
    return first->from != second->from ? ORDER_OF(first->from, second->from)
                                       : ORDER_OF((uint64_t)first->to, (uint64_t)second->to);
}

static void add_up(struct report *unused, void *rows, size_t count)
{
    (void)unused;
    struct peer *peers = rows;
    for (size_t i = 1; i < count; i++)
        peers->bytes = merge_sum(peers->bytes, peers[i].bytes);
}

static void fold_pairs(struct report *report)
{
    report->peers.count = merge_fold(report, report->peers.rows, report->peers.count,
                                     sizeof(struct peer), by_pair, add_up);
}

/* A branch may have twice its share, since what the head receives matters more than its parts. */
void peers_merge(struct report *report, const struct buffer *packed_map, double share)
{
    size_t most = (size_t)fmax(fmin(2 * share, 1) * MOST_PEERS, PEERS_OF_ANY_BRANCH);
    int64_t hosts = 0;
    FOR_EACH (peer, report->peers)
        hosts = GREATER(hosts, LESSER(peer->hosts, MOST_RANKS));
    if (!hosts)
        fold_pairs(report);
    if (!hosts && report->peers.count <= most)
        return;
    struct unpacked_map map = unpack_map(packed_map);
    for (hosts = GREATER(hosts, 1); map.hosts; hosts *= 2) {
        FOR_EACH (peer, report->peers) {
            peer->from = group_of(&map, peer->from, hosts);
            peer->to = group_of(&map, peer->to, hosts);
            peer->hosts = hosts;
        }
        fold_pairs(report);
        if (report->peers.count <= most || hosts >= map.hosts)
            break;
    }
    free(map.host_of);
}

void peers_name_hosts(struct report *report, const struct host_map *map)
{
    FOR_EACH (peer, report->peers) {
        if (peer->hosts <= 0)
            continue;
        const struct rank *from = first_rank(map, peer->from), *to = first_rank(map, peer->to);
        peer->from_host = report_text(report, from ? from->host : NULL);
        peer->to_host = report_text(report, to ? to->host : NULL);
    }
}
