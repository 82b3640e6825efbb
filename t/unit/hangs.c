#include "diagnose/check.h"
#include "unit.h"
#include "util/base.h"

static struct report job;

static void begin(int64_t ranks)
{
    report_free(&job);
    struct job *row = REPORT_ADD(&job, jobs);
    row->state = JOB_RUNNING;
    row->format = 2;
    row->ranks = row->ranks_seen = ranks;
}

static struct wait *add(int64_t rank, enum wait_kind kind, const char *call)
{
    struct wait *row = REPORT_ADD(&job, waits);
    row->rank = rank;
    row->kind = kind;
    row->call = row->operation = call;
    row->seconds = 10;
    return row;
}

static struct wait *transfer(int64_t rank, enum wait_kind kind, int64_t peer, int64_t tag)
{
    struct wait *row = add(rank, kind, wait_sends(kind) ? "MPI_Send" : "MPI_Recv");
    row->comm = "world";
    row->peer = row->peer_place = peer;
    row->tag = tag;
    row->bytes = 8;
    return row;
}

static void arrive(int64_t rank, int64_t count, int64_t number, const char *call)
{
    *REPORT_ADD(&job, arrivals) =
        (struct arrival){"world", job.jobs.rows->ranks, rank, rank, count, number, call, UNKNOWN};
}

static void in_collective(int64_t first, int64_t count, int64_t number, const char *call)
{
    for (int64_t rank = first; rank < first + count; rank++) {
        struct wait *row = add(rank, WAIT_COLLECTIVE, call);
        row->comm = "world";
        row->number = number;
    }
    arrive(first, count, number, call);
}

/* "deadlock 0-1", or "none". */
static const char *found(void)
{
    job.findings.count = 0;
    check_hangs(&job);
    CU_ASSERT(job.findings.count <= 1);
    return job.findings.count
               ? report_printf(&job, "%s %s", job.findings.rows->kind, job.findings.rows->ranks)
               : "none";
}

static void a_transfer_is_not_a_deadlock(void)
{
    begin(2);
    transfer(0, WAIT_SEND, 1, 5);
    transfer(1, WAIT_RECEIVE, 0, 5);
    ASSERT_TEXT(found(), "stuck 0-1");
    job.waits.rows[1].tag = 6;
    ASSERT_TEXT(found(), "deadlock 0-1");
}

static void nor_is_one_whose_sender_has_gone_on(void)
{
    begin(2);
    transfer(0, WAIT_RECEIVE, 1, 5)->bytes = 1 << 30;
    arrive(0, 1, 0, NULL);
    in_collective(1, 1, 1, "MPI_Barrier");
    ASSERT_TEXT(found(), "deadlock 0-1");
    transfer(1, WAIT_OPEN_SEND, 0, 5)->bytes = 1 << 30;
    ASSERT_TEXT(found(), "stuck 0-1");
}

static void any_doubt_on_the_way_makes_a_cycle_uncertain(void)
{
    begin(2);
    transfer(0, WAIT_RECEIVE, 1, 5);
    transfer(1, WAIT_RECEIVE, 0, 5)->doubt = "it has threads";
    ASSERT_TEXT(found(), "stuck 0-1");
    CU_ASSERT(strstr(job.findings.rows->evidence, "not certain: it has threads") != NULL);
    job.waits.rows[1].doubt = NULL;
    job.waits.rows[1].polling = true;
    ASSERT_TEXT(found(), "stuck 0-1");
}

static void a_receive_from_any_rank_may_be_met_by_any(void)
{
    begin(3);
    arrive(0, 3, 0, NULL);
    transfer(0, WAIT_RECEIVE, -1, 5);
    transfer(1, WAIT_RECEIVE, 0, 5);
    ASSERT_TEXT(found(), "stuck 0-1");
    add(2, WAIT_OUTSIDE, NULL);
    ASSERT_TEXT(found(), "rank-behind 2");
}

static void a_coordinator_that_waits_is_normal(void)
{
    begin(4);
    arrive(0, 4, 0, NULL);
    transfer(0, WAIT_RECEIVE, -1, 5)->seconds = 3600;
    for (int64_t rank = 1; rank < 4; rank++)
        add(rank, WAIT_OUTSIDE, NULL);
    ASSERT_TEXT(found(), "none");
}

static void a_rank_that_still_makes_calls_is_given_longer(void)
{
    begin(2);
    in_collective(0, 1, 5, "MPI_Barrier");
    add(1, WAIT_WORKING, NULL);
    arrive(1, 1, 4, "MPI_Bcast");
    ASSERT_TEXT(found(), "none");
    job.waits.rows->seconds = 60;
    ASSERT_TEXT(found(), "rank-behind 1");
}

static void the_large_count_form_is_the_same_collective(void)
{
    begin(3);
    in_collective(0, 2, 5, "MPI_Bcast");
    in_collective(2, 1, 5, "MPI_Bcast_c");
    ASSERT_TEXT(found(), "stuck 0-2");
    job.arrivals.rows[1].call = "MPI_Ibcast";
    ASSERT_TEXT(found(), "collective-mismatch 2");
}

/* Rank 2 has a wrong tag. Its neighbours are a round ahead, so their messages seem to match. */
static void a_halo_with_one_wrong_tag(void)
{
    enum { RANKS = 6 };
    begin(RANKS);
    for (int64_t rank = 0; rank < RANKS; rank++) {
        int64_t left = (rank + RANKS - 1) % RANKS, right = (rank + 1) % RANKS;
        transfer(rank, WAIT_RECEIVE, left, 0);
        transfer(rank, WAIT_RECEIVE, right, rank == 2 ? 99 : 1);
        transfer(rank, WAIT_SEND, left, 1);
        transfer(rank, WAIT_SEND, right, 0);
    }
    ASSERT_TEXT(found(), "deadlock 2-3");
    CU_ASSERT(strstr(job.findings.rows->evidence, "from rank 3 (tag 99") != NULL);
}

static void one_rank_among_100000(void)
{
    enum { RANKS = 100000, ODD = 77777 };
    begin(RANKS);
    in_collective(0, ODD, 9, "MPI_Allreduce");
    in_collective(ODD + 2, RANKS - ODD - 2, 9, "MPI_Allreduce");
    arrive(ODD, 2, 8, "MPI_Allreduce");
    transfer(ODD, WAIT_RECEIVE, ODD + 1, 0);
    add(ODD + 1, WAIT_OUTSIDE, NULL);
    ASSERT_TEXT(found(), "rank-behind 77778");
    job.waits.count--;
    transfer(ODD + 1, WAIT_RECEIVE, ODD, 0);
    ASSERT_TEXT(found(), "deadlock 77777-77778");
}

/* Each rank receives from one other, or computes. A rank is then in a deadlock just if following
 * its peers leads back to it. */
static void random_receives(void)
{
    enum { RANKS = 7 };
    for (uint64_t seed = 1; seed <= 500; seed++) {
        int64_t peers[RANKS];
        struct rank_list in_cycles = {0};
        begin(RANKS);
        for (int64_t rank = 0; rank < RANKS; rank++) {
            peers[rank] = (int64_t)(hash_mix(seed, (uint64_t)rank) % (RANKS + 2));
            if (peers[rank] < RANKS)
                transfer(rank, WAIT_RECEIVE, peers[rank], 0);
            else
                add(rank, WAIT_OUTSIDE, NULL);
        }
        for (int64_t rank = 0; rank < RANKS; rank++) {
            int64_t at = peers[rank];
            for (int step = 0; step < RANKS && at < RANKS && at != rank; step++)
                at = peers[at];
            rank_list_add(&in_cycles, at == rank ? rank : -1);
        }
        const char *ranks = rank_list_take(&job, &in_cycles), *got = found();
        if (*ranks)
            ASSERT_TEXT(got, report_printf(&job, "deadlock %s", ranks));
        else
            CU_ASSERT(same(got, "none") || starts_with(got, "rank-behind "));
    }
}

static void any_rows_give_at_most_one_finding(void)
{
    static const int64_t numbers[] = {UNKNOWN, -1, 0, 0, 1, 1, 2, 3, INT64_MAX};
    static const char *const comms[] = {NULL, "world", "world", "self", "abc"};
    uint64_t random = 0;
#define PICK(list) (list)[(random = hash_mix(random, 1)) % COUNT_OF(list)]
    for (int round = 0; round < 2000; round++) {
        begin(3);
        for (int i = 0; i < 6; i++) {
            int64_t rank = PICK(numbers) % 100;
            struct wait *row = add(rank, (enum wait_kind)(random / 99 % (WAIT_DIED + 1)), NULL);
            row->comm = PICK(comms);
            row->peer = row->peer_place = PICK(numbers);
            row->number = PICK(numbers);
            arrive(PICK(numbers), 0, 0, NULL);
            job.arrivals.rows[i].comm = PICK(comms);
            job.arrivals.rows[i].count = PICK(numbers);
            job.arrivals.rows[i].number = PICK(numbers);
            job.arrivals.rows[i].call = PICK(comms);
        }
        found();
    }
    report_free(&job);
}

SUITE("hangs", TEST(a_transfer_is_not_a_deadlock), TEST(nor_is_one_whose_sender_has_gone_on),
      TEST(any_doubt_on_the_way_makes_a_cycle_uncertain),
      TEST(a_receive_from_any_rank_may_be_met_by_any), TEST(a_coordinator_that_waits_is_normal),
      TEST(a_rank_that_still_makes_calls_is_given_longer),
      TEST(the_large_count_form_is_the_same_collective), TEST(a_halo_with_one_wrong_tag),
      TEST(one_rank_among_100000), TEST(random_receives), TEST(any_rows_give_at_most_one_finding))
