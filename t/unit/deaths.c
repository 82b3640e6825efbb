#include "diagnose/deaths.h"

#include <math.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "daemon/deaths.h"
#include "daemon/memory-limit.h"
#include "daemon/stacks.h"
#include "diagnose/stacks.h"
#include "unit.h"

static struct report job;

static struct death *add_death(int64_t rank, const char *host, double time, const char *signal)
{
    if (!job.jobs.count)
        REPORT_ADD(&job, jobs)->state = JOB_ABORTED;
    struct death *death = REPORT_ADD(&job, deaths);
    death->ranks = rank < 0 ? NULL : report_printf(&job, "%d", (int)rank);
    death->rank = rank;
    death->host = host;
    death->time = death->last_time = time;
    death->signal = signal;
    return death;
}

static void assert_ending(const char *wanted)
{
    deaths_merge(&job);
    deaths_sum_up(&job);
    ASSERT_TEXT(ending_phrase(job.jobs.rows).s, wanted);
    report_free(&job);
}

static void a_fault_is_the_cause_despite_clocks(void)
{
    add_death(0, "a", 100, "SIGKILL");
    add_death(1, "b", 101, "SIGSEGV");
    assert_ending("rank 1 crashed with SIGSEGV");

    add_death(0, "a", 100, "SIGTERM");
    add_death(1, "a", 101, "SIGSEGV");
    assert_ending("killed by SIGTERM");

    add_death(0, "a", 100, "SIGKILL");
    add_death(1, "a", 100.003, "SIGABRT");
    assert_ending("rank 1 crashed with SIGABRT");

    add_death(1, "b", 100.01, "SIGABRT")->call = "MPI_Recv";
    add_death(2, "a", 100.02, "SIGKILL");
    add_death(3, "a", 100, "SIGKILL");
    assert_ending("killed by SIGKILL, rank 3 first");
}

static void outside_causes_come_before_their_effects(void)
{
    add_death(0, "a", 101, NULL)->exit_status = 195;
    add_death(-1, "a", 100, NULL)->exit_status = 1;
    assert_ending("its launcher ended before its ranks");

    add_death(0, "a", 100.001, "SIGKILL");
    add_death(-1, "a", 100, NULL)->exit_status = 1;
    assert_ending("killed by SIGKILL, rank 0 first");

    add_death(0, "a", 101, NULL)->exit_status = 1;
    job.jobs.rows->sigterm = 100;
    assert_ending("killed by SIGTERM");

    add_death(0, "a", 101, NULL)->exit_status = 1;
    add_death(-1, "a", 100, "SIGKILL");
    assert_ending("its launcher was killed by SIGKILL");

    add_death(0, "a", 100, NULL)->exit_status = 1;
    add_death(-1, "a", 105, "SIGKILL");
    assert_ending("rank 0 exited with status 1 before MPI_Finalize");

    add_death(4, "a", 100, "SIGKILL")->oom_kills = 1;
    assert_ending("rank 4 was killed for lack of memory");

    add_death(4, "a", 100, NULL);
    assert_ending("rank 4 died first, of an unknown cause");
}

static void add_frame(const char *ranks, int64_t depth, const char *symbol, int64_t line)
{
    *REPORT_ADD(&job, frames) = (struct frame){
        0, ranks, depth, symbol, line ? "/src/a.c" : NULL, line, .object = line ? "/a" : NULL};
}

static void stacks_merge_with_the_rarest_first(void)
{
    static const char *const waiting[] = {"0-3", "6", "5,7"};
    struct buffer text = {0};
    for (size_t i = 0; i < COUNT_OF(waiting); i++) {
        add_frame(waiting[i], 0, "MPI_Recv", 0);
        add_frame(waiting[i], 1, "main", 9);
    }
    add_frame("4", 0, "solve", 3);
    add_frame("4", 1, "main", 8);
    stacks_merge(&job);
    CU_ASSERT_FATAL(job.frames.count == 4);
    ASSERT_TEXT(job.frames.rows[1].ranks, "4");
    ASSERT_TEXT(job.frames.rows[3].ranks, "0-3,5-7");
    CU_ASSERT(stack_describe(&text, &job, 4) && !stack_describe(&text, &job, 8));
    ASSERT_TEXT(text.data, "solve() at a.c:3, from main() at a.c:8");
    buffer_free(&text);
    report_free(&job);
}

static void the_limit_of_a_version_2_cgroup_may_be_its_parents(void)
{
    static const char *const entries[][2] = {
        {"/sys", NULL},
        {"/sys/fs", NULL},
        {"/sys/fs/cgroup", NULL},
        {"/sys/fs/cgroup/job", NULL},
        {"/sys/fs/cgroup/job/memory.max", "1048576\n"},
        {"/sys/fs/cgroup/job/memory.events", "low 0\noom 9\noom_kill 2\n"},
        {"/sys/fs/cgroup/job/task", NULL},
        {"/sys/fs/cgroup/job/task/memory.max", "max\n"},
        {"/sys/fs/cgroup/job/task/memory.events", "low 0\noom_kill 1\n"},
    };
    char root[] = "/tmp/mpit-unit-XXXXXX";
    CU_ASSERT_FATAL(mkdtemp(root) != NULL);
    for (size_t i = 0; i < COUNT_OF(entries); i++) {
        const char *path = report_printf(&job, "%s%s", root, entries[i][0]);
        FILE *file = entries[i][1] ? fopen(path, "w") : NULL;
        CU_ASSERT(file ? fputs(entries[i][1], file) >= 0 && !fclose(file) : !mkdir(path, 0700));
    }
    struct memory_limit limit = memory_limit_find(&job, "0::/job/task\n", root);
    CU_ASSERT(limit.bytes == 1048576 && memory_limit_kills(&limit) == 2);
    limit = memory_limit_find(&job, "0::/other\n", root);
    CU_ASSERT(limit.bytes == UNKNOWN && memory_limit_kills(&limit) == UNKNOWN);
    for (size_t i = COUNT_OF(entries); i--;)
        CU_ASSERT(remove(report_printf(&job, "%s%s", root, entries[i][0])) == 0);
    rmdir(root);
    report_free(&job);
}

SUITE("deaths", TEST(a_fault_is_the_cause_despite_clocks),
      TEST(outside_causes_come_before_their_effects), TEST(stacks_merge_with_the_rarest_first),
      TEST(the_limit_of_a_version_2_cgroup_may_be_its_parents))
