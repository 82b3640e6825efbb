/* Several hosts' figures as one job's, and the tree that carries them. */
#include "daemon/merge.h"
#include "daemon/question.h"
#include "unit.h"

static void add_comm(struct report *report, const char *id, const char *members,
                     int64_t collectives, const char *behind)
{
    *REPORT_ADD(report, comms) = (struct comm){id, .members = members, .calls = 5,
                                               .collectives = collectives, .behind = behind};
}

static void calls_add_up(void)
{
    struct report report = {0};
    *REPORT_ADD(&report, calls) = (struct call){.name = "MPI_Send", 3, 2048, 1};
    *REPORT_ADD(&report, size_counts) = (struct size_count){CALL_Send, 5, 2};
    *REPORT_ADD(&report, calls) = (struct call){.name = "MPI_Barrier", 1, 0, 0};
    *REPORT_ADD(&report, calls) = (struct call){.name = "MPI_Send", 4, 0, 0.5};
    *REPORT_ADD(&report, calls) = (struct call){.name = "MPI_Send", 2, 1028, 0};
    *REPORT_ADD(&report, size_counts) = (struct size_count){CALL_Send, 1, 1};
    *REPORT_ADD(&report, size_counts) = (struct size_count){CALL_Send, 5, 1};
    merge_rows(&report);
    merge_sizes_into_calls(&report);
    CU_ASSERT_EQUAL_FATAL(report.calls.count, 2);
    const struct call *send = &report.calls.rows[1];
    CU_ASSERT(send->count == 9 && send->bytes == 3076 && send->seconds == 1.5);
    ASSERT_TEXT(send->sizes, "0=5,4=1,1024=3");
    report_free(&report);
}

static void a_silent_host_is_not_behind(void)
{
    struct report report = {0};
    add_comm(&report, "00ab", "1", 1, NULL);
    add_comm(&report, "world", "4-5", 9, "5");
    add_comm(&report, "world", "0,2", 8, "0");
    add_comm(&report, "world", "1,3", UNKNOWN, NULL);
    merge_rows(&report);
    CU_ASSERT_EQUAL_FATAL(report.comms.count, 2);
    const struct comm *world = report.comms.rows;
    ASSERT_TEXT(world->members, "0-5");
    ASSERT_TEXT(world->behind, "0,2,5");
    CU_ASSERT(world->collectives == 9 && world->calls == 15);
    report_free(&report);
}

static void any_placement_gives_the_same_members(void)
{
    enum { RANKS = 200, HOSTS = 7 };
    for (int round = 0; round < 50; round++) {
        struct report report = {0};
        struct buffer wanted = {0};
        int64_t ranks[HOSTS + 1][RANKS];
        size_t counts[HOSTS + 1] = {0};
        for (int64_t rank = 0; rank < RANKS; rank++) {
            size_t host = unit_random() % (HOSTS + 2);
            if (host < HOSTS)
                ranks[host][counts[host]++] = ranks[HOSTS][counts[HOSTS]++] = rank;
        }
        for (size_t host = 0; host < HOSTS; host++) {
            struct buffer text = {0};
            text_ranges(&text, ranks[host], counts[host]);
            add_comm(&report, "world", report_text(&report, text.data), 1, NULL);
            buffer_free(&text);
        }
        merge_rows(&report);
        text_ranges(&wanted, ranks[HOSTS], counts[HOSTS]);
        ASSERT_TEXT(report.comms.rows[0].members, wanted.data);
        buffer_free(&wanted);
        report_free(&report);
    }
}

static void a_replay_waits_for_every_host(void)
{
    struct progress hosts[] = {{7, 2, 4, 1, 3, 10, 11},
                               {1, 2, 4, 1, 0, 5, 6},
                               {7, 2, 4, 1, 2, 12, 0},
                               {1, 2, 4, 1, 0, 5, 6}};
    struct buffer progress_list = {(char *)hosts, sizeof hosts, 0, false};
    merge_progress(&progress_list);
    CU_ASSERT_EQUAL_FATAL(progress_list.size, 2 * sizeof *hosts);
    CU_ASSERT(hosts[0].id == 1 && hosts[0].count == 4 && hosts[0].stop == 6);
    CU_ASSERT(hosts[1].stop == 0 && hosts[1].furthest == 12 && hosts[1].job_change == 2);
}

static void every_node_has_one_parent(void)
{
    static const int32_t sizes[] = {2, 33, 34, 1057, 1058, 40000};
    for (size_t i = 0; i < COUNT_OF(sizes); i++) {
        int32_t next = 1;
        for (int32_t node = 0; node < sizes[i]; node++) {
            for (int32_t child = 0; child < node_children(node, sizes[i]); child++)
                CU_ASSERT(node_parent(next++) == node);
        }
        CU_ASSERT(next == sizes[i]);
    }
}

SUITE("hosts", TEST(calls_add_up), TEST(a_silent_host_is_not_behind),
      TEST(any_placement_gives_the_same_members), TEST(a_replay_waits_for_every_host),
      TEST(every_node_has_one_parent))
