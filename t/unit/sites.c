/* Call sites and peers: merging them within a bound, and their names. */
#include "model/sites.h"
#include "daemon/peers-merge.h"
#include "daemon/sites-merge.h"
#include "model/peers.h"
#include "unit.h"

static void add_site(struct report *report, const char *function, const char *object,
                     int64_t offset, double seconds)
{
    *REPORT_ADD(report, sites) =
        (struct site){function,         .line = UNKNOWN, .object = object, .build_id = "ab",
                      .offset = offset, .count = 1,      .bytes = 8,       .seconds = seconds};
}

static void sites_beyond_the_bound_are_summed(void)
{
    struct report report = {0};
    for (int64_t offset = 1; offset <= 10; offset++) {
        add_site(&report, offset % 2 ? "MPI_Send" : "MPI_Recv", "/a", offset, (double)offset * 100);
        add_site(&report, offset % 2 ? "MPI_Send" : "MPI_Recv", "/copy/a", offset, 0);
    }
    sites_merge(&report, 3);
    CU_ASSERT_EQUAL_FATAL(report.sites.count, 5);
    const struct site *rows = report.sites.rows;
    ASSERT_TEXT(site_place(&rows[0]).s, "other places");
    CU_ASSERT(same(rows[0].function, "MPI_Send") && rows[0].count == 8 && rows[0].seconds == 1600);
    CU_ASSERT(same(rows[1].function, "MPI_Recv") && rows[1].bytes == 48 && !rows[1].object);
    ASSERT_TEXT(site_place(&rows[2]).s, "a+0xa");
    CU_ASSERT(rows[2].count == 2 && rows[2].seconds == 1000);
    report_free(&report);
}

static void symbols_are_shortened(void)
{
    static const char *const cases[][2] = {
        {"main", "main"},
        {"halo::swap", "halo::swap"},
        {"void a::B<int, c<d> >::run<1>(int (*)(int)) const", "a::B<>::run<>"},
        {"(anonymous namespace)::step(std::vector<int> const&)", "step"},
        {"A::operator()(int)", "A::operator()"},
        {"A::operator<<(int)", "A::operator<<"},
        {"f(int) const::{lambda()#1}::operator()() const", "f::{lambda#1}::operator()"},
        {"(", "("},
        {NULL, "-"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        ASSERT_TEXT(symbol_short(cases[i][0]).s, cases[i][1]);
}

enum { RANKS = 600 };

struct placement {
    int64_t hosts, host_of[RANKS];
    struct host_map map;
};

static void map_placement(struct placement *it)
{
    struct report job = {0};
    for (int64_t rank = 0; rank < RANKS; rank++)
        *REPORT_ADD(&job, ranks) =
            (struct rank){rank, .host = report_printf(&job, "%d", (int)it->host_of[rank])};
    host_map_make(&it->map, &job);
    report_free(&job);
}

/* Each rank sends a byte to the next `reach` ranks. Each host merges its own, as in the tree. */
static void gather(struct report *all, const struct placement *it, int64_t reach)
{
    for (int64_t host = 0; host < it->hosts; host++) {
        struct report own = {0};
        for (int64_t rank = 0; rank < RANKS; rank++) {
            for (int64_t i = 1; it->host_of[rank] == host && i <= reach; i++)
                *REPORT_ADD(&own, peers) =
                    (struct peer){rank, (rank + i) % RANKS, 1, NULL, NULL, UNKNOWN};
        }
        peers_merge(&own, &it->map.packed, 1.0 / (double)it->hosts);
        report_merge(all, &own, PART_PEERS);
        report_free(&own);
    }
    peers_merge(all, &it->map.packed, 1);
    peers_name_hosts(all, &it->map);
}

static int64_t bytes_between(const struct placement *it, const struct peer *peer, int64_t reach)
{
    int64_t from = strtol(peer->from_host, NULL, 10), to = strtol(peer->to_host, NULL, 10);
    int64_t bytes = 0;
    for (int64_t rank = 0; rank < RANKS; rank++) {
        for (int64_t i = 1; it->host_of[rank] == from && i <= reach; i++)
            bytes += it->host_of[(rank + i) % RANKS] == to;
    }
    return bytes;
}

static void peers_are_merged_by_host_in_any_placement(void)
{
    enum { IN_BLOCKS, IN_TURN, AT_RANDOM, HOSTS = 6, REACH = 120 };
    for (int way = IN_BLOCKS; way <= AT_RANDOM; way++) {
        struct placement it = {.hosts = HOSTS};
        struct report few = {0}, many = {0};
        for (int64_t rank = 0; rank < RANKS; rank++)
            it.host_of[rank] = way == IN_BLOCKS ? rank * HOSTS / RANKS
                               : way == IN_TURN ? rank % HOSTS
                                                : (int64_t)(unit_random() % HOSTS);
        map_placement(&it);
        gather(&few, &it, 2);
        CU_ASSERT(few.peers.count == 2 * (size_t)RANKS && !few.peers.rows->from_host);
        gather(&many, &it, REACH);
        CU_ASSERT_EQUAL(peers_total(&many), RANKS * REACH);
        FOR_EACH (peer, many.peers)
            CU_ASSERT(peer->hosts == 1 && peer->bytes == bytes_between(&it, peer, REACH));
        report_free(&few);
        report_free(&many);
        host_map_free(&it.map);
    }
}

static void too_many_pairs_of_hosts_are_merged_in_groups(void)
{
    struct placement it = {.hosts = RANKS / 2};
    struct report all = {0};
    for (int64_t rank = 0; rank < RANKS; rank++)
        it.host_of[rank] = rank / 2;
    map_placement(&it);
    gather(&all, &it, RANKS);
    CU_ASSERT_EQUAL_FATAL(all.peers.count, (size_t)150 * 150);
    const struct peer *peer = &all.peers.rows[151];
    CU_ASSERT(peer->from == 4 && peer->to == 4 && peer->bytes == 16);
    ASSERT_TEXT(peer_from(peer).s, "2 +1");
    struct peer_matrix matrix = peer_matrix_make(&all, 15);
    CU_ASSERT(matrix.side == 15 && matrix.each == 10 && matrix.most == 1600);
    peer_matrix_free(&matrix);
    report_free(&all);
    host_map_free(&it.map);
}

SUITE("sites", TEST(sites_beyond_the_bound_are_summed), TEST(symbols_are_shortened),
      TEST(peers_are_merged_by_host_in_any_placement),
      TEST(too_many_pairs_of_hosts_are_merged_in_groups))
