/* The findings of placement, from made-up rows. */
#include "made-up-job.h"

static struct machine *add_cores(int64_t ranks, const char *cpus, const char *cores)
{
    struct machine *host = add_host(ranks);
    host->cpus = host->launcher_cpus = cpus;
    host->cores = cores;
    host->seconds = 100;
    host->stolen_seconds = 0;
    return host;
}

/* On the newest host. Its threads are always ready to run, and have no CPU for `wait` of 100 s. */
static struct rank *add_placed(const char *cpus, int64_t threads, double wait)
{
    struct rank *rank = add_rank(wait);
    rank->cpus = rank->busy_cpus = cpus;
    rank->threads = threads + 2;
    rank->busy_threads = threads;
    rank->cpu_measured_seconds = 100;
    rank->cpu_wait_seconds = wait;
    rank->busy_cpu_seconds = (100 - wait) * (double)threads;
    rank->busy_wait_seconds = wait * (double)threads;
    rank->busy_switches = 1000;
    return rank;
}

static struct machine *two_ranks(const char *first, const char *second, int64_t threads,
                                 double wait)
{
    begin_job("MPICH Version: 4.0.2", "mpiexec ./a");
    struct machine *host = add_cores(2, "0-7", "0,4 1,5 2,6 3,7");
    add_placed(first, threads, wait);
    add_placed(second, threads, wait);
    return host;
}

static void normal_placements_are_no_findings(void)
{
    two_ranks("0-7", "0-7", 1, 2);
    ASSERT_TEXT(found(), "");
    two_ranks("0", "4", 1, 1); /* the two hardware threads of one core */
    ASSERT_TEXT(found(), "");
    two_ranks("0-7", "0-7", 4, 3);
    ASSERT_TEXT(found(), "");
    two_ranks("0", "0", 1, 2); /* rank 0 only coordinates, and sleeps */
    job.ranks.rows->busy_threads = 0;
    ASSERT_TEXT(found(), "");
    ASSERT_TEXT(why_unchecked("shared-cores"), NULL);
}

static void what_is_unknown_is_unchecked(void)
{
    two_ranks("0", "0", 1, 50);
    FOR_EACH (rank, job.ranks)
        rank->seconds = rank->cpu_measured_seconds = 0.5;
    ASSERT_TEXT(found(), "");
    CU_ASSERT(why_unchecked("shared-cores") != NULL);
    two_ranks("0", "1", 1, 0);
    job.ranks.rows->cpu_wait_seconds = NAN;
    ASSERT_TEXT(why_unchecked("cpu-starved"),
                "on 1 of the ranks, the time waited for a CPU is not known");
    two_ranks(NULL, NULL, 1, 50);
    ASSERT_TEXT(why_unchecked("too-many-threads"), "the ranks' CPUs were not recorded");
}

static void ranks_that_share_cores_are_bound(void)
{
    two_ranks("0", "0", 1, 50);
    ASSERT_TEXT(found(), "shared-cores 0-1 75%");
    ASSERT_TEXT(first()->evidence, "Ranks 0-1 on node0 may both run only on CPU 0, and each waited "
                                   "for a CPU 50% of the time.");
    ASSERT_TEXT(remedies(), "bind 1");
    add_variable("GOMP_CPU_AFFINITY", "0");
    add_variable("OMP_PLACES", "cores");
    ASSERT_TEXT(remedies(), "bind 1; unset GOMP_CPU_AFFINITY");

    two_ranks("0", "0", 8, 94);
    add_variable("OMP_NUM_THREADS", "8");
    ASSERT_TEXT(remedies(), "bind 2; set OMP_NUM_THREADS 2");

    two_ranks("0", "0", 1, 50);
    job.ranks.rows->rebound = true;
    ASSERT_TEXT(remedies(), "");
    CU_ASSERT(strstr(first()->fix, "program's own binding") != NULL);
}

static void only_the_crowded_ranks_are_named(void)
{
    begin_job("MPICH Version: 4.0.2", "mpiexec ./a");
    for (int host = 0; host < 2; host++) {
        add_cores(4, "0-3", "0 1 2 3");
        add_placed("0-1", 1, 33);
        add_placed("3", 1, 0)->mpi_seconds = 40;
        add_placed("0", 1, 33);
        add_placed("1", 1, 33);
    }
    ASSERT_TEXT(found(), "shared-cores 0,2-4,6-7 40%");
    CU_ASSERT(strstr(first()->evidence, "3 more, on 2 hosts") != NULL);
}

static void more_ranks_than_cpus_need_fewer(void)
{
    struct machine *host = two_ranks("0", "0", 1, 50);
    host->cpus = host->cores = "0";
    ASSERT_TEXT(remedies(), "");
    CU_ASSERT(starts_with(first()->fix, "Start at most 1 rank on node0"));
    host = two_ranks("0", "0", 1, 50);
    host->cpus = host->cores = "0,4";
    ASSERT_TEXT(remedies(), "bind none");
    two_ranks("0", "0", 1, 50)->launcher_cpus = "0";
    ASSERT_TEXT(remedies(), "bind 1");
    job.jobs.rows->slurm_job = "7";
    ASSERT_TEXT(remedies(), "");
}

static void threads_get_cores_or_are_limited(void)
{
    two_ranks("0", "1", 8, 87);
    add_variable("OMP_NUM_THREADS", "8");
    add_variable("MKL_NUM_THREADS", "8");
    ASSERT_TEXT(found(), "too-many-threads 0-1 50%");
    ASSERT_TEXT(remedies(), "bind 2; set OMP_NUM_THREADS 2; set MKL_NUM_THREADS 2");
    two_ranks("0", "1", 2, 50);
    ASSERT_TEXT(remedies(), "bind 2");
    two_ranks("0-7", "0-7", 8, 50); /* each runtime makes a thread for every CPU */
    ASSERT_TEXT(remedies(), "bind 2; set OMP_NUM_THREADS 2");
    CU_ASSERT(first()->lost_share >= 0.5);
    two_ranks("0-1", "2-3", 8, 75);
    add_variable("OMP_NUM_THREADS", "1");
    ASSERT_TEXT(remedies(), "");
    CU_ASSERT(starts_with(first()->fix, "Have the program start 2 threads"));
}

static void starved_ranks_are_told_why(void)
{
    struct machine *host = two_ranks("0", "1", 1, 50);
    host->idle_seconds = 0;
    ASSERT_TEXT(found(), "cpu-starved 0-1 75%");
    CU_ASSERT(strstr(first()->evidence, "Other processes kept 1 of") != NULL);
    ASSERT_TEXT(remedies(), "");
    host->idle_cpus = "2-7";
    ASSERT_TEXT(remedies(), "bind none");

    host = two_ranks("0-7", "0-7", 4, 0);
    host->cpu_quota = 2;
    host->throttled_seconds = 600;
    ASSERT_TEXT(found(), "cpu-starved 0-1 75%");
    ASSERT_TEXT(remedies(), "set OMP_NUM_THREADS 1");
    host->throttled_seconds = 1;
    ASSERT_TEXT(found(), "");

    two_ranks("0", "1", 1, 0)->stolen_seconds = 60;
    ASSERT_TEXT(found(), "cpu-starved 0-1 30%");
    CU_ASSERT(strstr(first()->evidence, "hypervisor") != NULL);
}

static void ranks_that_the_kernel_stacks_share_cores(void)
{
    struct machine *host = two_ranks("0-7", "0-7", 1, 50);
    host->idle_seconds = 700;
    ASSERT_TEXT(found(), "shared-cores 0-1 75%");
    host->seconds = 2;
    host->idle_seconds = 14;
    ASSERT_TEXT(found(), "");
}

SUITE("placement", TEST(normal_placements_are_no_findings), TEST(what_is_unknown_is_unchecked),
      TEST(ranks_that_share_cores_are_bound), TEST(only_the_crowded_ranks_are_named),
      TEST(more_ranks_than_cpus_need_fewer), TEST(threads_get_cores_or_are_limited),
      TEST(starved_ranks_are_told_why), TEST(ranks_that_the_kernel_stacks_share_cores))
