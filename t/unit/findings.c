#include <math.h>

#include "made-up-job.h"
#include "site/job-summary.h"

/* A finished job of 100 s. Each rank's work is a digit, in tens of seconds, and a space starts the
 * next host. The ranks wait in one function, which each calls that often. */
static void make_job(const char *work, const char *function, int64_t calls)
{
    int64_t ranks = 0, host = 0;
    double waited = 0;
    report_free(&job);
    for (; *work; work++) {
        host += *work == ' ';
        if (*work == ' ')
            continue;
        struct rank *rank = REPORT_ADD(&job, ranks);
        rank->rank = ranks++;
        rank->host = report_printf(&job, "node%d", (int)host);
        rank->seconds = 100;
        rank->calls = calls;
        waited += rank->mpi_seconds = 100 - 10 * (*work - '0');
    }
    struct call *call = REPORT_ADD(&job, calls);
    call->name = function;
    call->count = calls * ranks;
    call->seconds = waited;
    struct job *row = REPORT_ADD(&job, jobs);
    row->state = JOB_FINISHED;
    row->ranks = row->ranks_seen = ranks;
    row->format = 2;
    row->library = "MPICH";
    row->launcher = "mpiexec ./a";
    REPORT_ADD(&job, variables)->name = "some";
    REPORT_ADD(&job, software)->role = "mpi";
}

static const char *found_in(const char *work, const char *function, int64_t calls)
{
    make_job(work, function, calls);
    return found();
}

static struct env_variable *add_judged(const char *name, const char *value, enum use use,
                                       const char *ranks)
{
    struct env_variable *row = add_variable(name, value);
    row->use = use;
    row->ranks = ranks;
    return row;
}

static void add_programs(const char *first, const char *second)
{
    *REPORT_ADD(&job, software) = (struct software){.role = "program", .ranks = first};
    *REPORT_ADD(&job, software) = (struct software){.role = "program", .ranks = second};
}

static void efficiencies_multiply(void)
{
    make_job("8422", "MPI_Allreduce", 1000);
    struct efficiency it = efficiency_of(&job);
    CU_ASSERT_DOUBLE_EQUAL(it.load_balance, 0.5, 1e-9);
    CU_ASSERT_DOUBLE_EQUAL(it.communication, 0.8, 1e-9);
    CU_ASSERT_DOUBLE_EQUAL(it.parallel, 0.4, 1e-9);
    job.ranks.count = 0;
    CU_ASSERT(isnan(efficiency_of(&job).parallel));
}

static void imbalance_is_told_from_what_is_normal(void)
{
    ASSERT_TEXT(found_in("5595", "MPI_Allreduce", 1000), "imbalance 2 30%");
    ASSERT_TEXT(found_in("9555", "MPI_Barrier", 1), "imbalance 0 30%");
    ASSERT_TEXT(found_in("09", "MPI_Allreduce", 1000), "imbalance 1 45%");
    ASSERT_TEXT(found_in("0955", "MPI_Recv", 1000), "imbalance 1 27%");
    ASSERT_TEXT(found_in("2222", "MPI_Allreduce", 1000), "");
    ASSERT_TEXT(found_in("0999", "MPI_Allreduce", 1000), "");
    ASSERT_TEXT(found_in("09", "MPI_Recv", 1000), "");
    ASSERT_TEXT(found_in("9555", "MPI_Bcast", 2), "");

    make_job("9555", "MPI_Barrier", 1000);
    *REPORT_ADD(&job, sites) = (struct site){.function = "MPI_Barrier", .count = 4, .seconds = 120};
    ASSERT_TEXT(found(), "");
    make_job("9933", "MPI_Recv", 1000);
    add_programs("0-1", "2-3");
    ASSERT_TEXT(found(), "");
}

static void a_slow_host_hides_its_imbalance(void)
{
    ASSERT_TEXT(found_in("55 99 55", "MPI_Allreduce", 1000), "slow-host 2-3 40%");
    ASSERT_TEXT(found_in("55 95 55", "MPI_Allreduce", 1000), "imbalance 2 33%");
    ASSERT_TEXT(found_in("5 9 5", "MPI_Allreduce", 1000), "imbalance 1 27%");
    CU_ASSERT_PTR_NOT_NULL(why_unchecked("slow-host"));
}

static void a_summary_charges_the_slow_host(void)
{
    struct buffer text = {0}, layout = {0};
    struct job_summary summary;
    for (int host = 0; host < 300; host++)
        buffer_item(&layout, " ", host == 250 ? "99" : "55");
    make_job(layout.data, "MPI_Allreduce", 1000);
    job.jobs.rows->started = 1000;
    job.jobs.rows->ended = 4600;
    job.jobs.rows->command = "'/a b/ocean' --token x";
    job_summary_write(&text, &job);
    CU_ASSERT(text.size < 4096);
    CU_ASSERT_FATAL(job_summary_parse(&summary, text.data, text.size));
    ASSERT_TEXT(summary.program, "ocean");
    CU_ASSERT_DOUBLE_EQUAL(summary.core_hours, 600, 1e-6);
    ASSERT_TEXT(summary.hosts.rows[0].name, "node250");
    CU_ASSERT(summary.hosts.rows[0].at_fault && !summary.hosts.rows[1].at_fault);
    CU_ASSERT_DOUBLE_EQUAL(summary.hosts.rows[0].lost_share, summary.findings.rows[0].lost_share,
                           1e-3);
    ASSERT_TEXT(summary.hosts.rows[MOST_SUMMARY_ITEMS].name, SUMMARY_OTHER_HOSTS);
    CU_ASSERT_DOUBLE_EQUAL(summary.hosts.rows[MOST_SUMMARY_ITEMS].share, 2.0 / 3, 1e-3);
    buffer_free(&text);
    buffer_free(&layout);
}

static void small_io_is_charged_to_the_ranks_that_do_it(void)
{
    make_job("5555", "MPI_File_write_at", 1000);
    job.calls.rows->seconds = job.ranks.rows[0].io_seconds = 40;
    job.calls.rows->bytes = 32000;
    job.calls.rows->sizes = "4=4000";
    ASSERT_TEXT(found(), "small-io 0 40%");
    job.calls.rows->sizes = "1048576=4000";
    ASSERT_TEXT(found(), "");
}

static void what_cannot_be_checked_is_listed(void)
{
    make_job("5595", "MPI_Allreduce", 1000);
    CU_ASSERT_PTR_NULL(why_unchecked("imbalance"));
    job.jobs.rows->ranks = 8;
    ASSERT_TEXT(found(), "");
    ASSERT_TEXT(why_unchecked("imbalance"), "only 4 of the 8 ranks were watched");
    ASSERT_TEXT(why_unchecked("settings-differ"), "only 4 of the 8 ranks were watched");
    make_job("9555", "MPI_Barrier", 1);
    job.jobs.rows->state = JOB_RUNNING;
    CU_ASSERT_PTR_NOT_NULL(why_unchecked("imbalance"));
    job.software.count = 0;
    ASSERT_TEXT(why_unchecked("dead-setting"), "the environment was not recorded");
}

static void settings_that_sites_give_every_job_are_normal(void)
{
    make_job("5555", "MPI_Allreduce", 1000);
    add_judged("OMP_NUM_THREADS", "1", USE_UNREAD, NULL);
    add_judged("OMPI_ALLOW_RUN_AS_ROOT", "1", USE_UNREAD, NULL);
    add_judged("UCX_HOME", "/opt", USE_UNREAD, NULL);
    add_judged("UCX_NET_DEVICES", "mlx5_0:1", USE_UNUSED, "0-1");
    add_judged("UCX_NET_DEVICES", "mlx5_1:1", USE_UNUSED, "2-3");
    ASSERT_TEXT(found(), "");
    add_judged("I_MPI_FABRICS", "shm", USE_UNREAD, "0-1");
    ASSERT_TEXT(found(), "");
    add_judged("OMP_NUM_THREAD", "4", USE_UNREAD, NULL)->nearest = "OMP_NUM_THREADS";
    ASSERT_TEXT(found(), "dead-setting 0-3 -");
    ASSERT_TEXT(job.findings.rows->fix, "env -u OMP_NUM_THREAD mpiexec ./a");
}

static void a_setting_for_one_other_library_is_dead(void)
{
    make_job("5555", "MPI_Allreduce", 1000);
    add_judged("I_MPI_FABRICS", "shm", USE_UNREAD, "0-1");
    ASSERT_TEXT(found(), "dead-setting 0-1 -");
}

static void settings_differ_unless_programs_do(void)
{
    make_job("5595", "MPI_Allreduce", 1000);
    add_judged("OMP_NUM_THREADS", "1", USE_READ, "0");
    add_judged("OMP_NUM_THREADS", "4", USE_READ, "1-3");
    ASSERT_TEXT(found(), "imbalance 2 30%; settings-differ 0 -");
    ASSERT_TEXT(job.findings.rows[1].fix, "mpiexec -genv OMP_NUM_THREADS 4 ./a");
    add_programs("0", "1-3");
    ASSERT_TEXT(found(), "imbalance 2 27%");
}

static void rows_with_nothing_known_give_no_finding(void)
{
    report_free(&job);
    for (enum table_id table = 0; table < TABLE_COUNT; table++) {
        if (table != TABLE_deaths)
            report_add(&job, table);
    }
    ASSERT_TEXT(found(), "");
    CU_ASSERT(job.unchecked.count > 0);
    report_free(&job);
}

SUITE("findings", TEST(efficiencies_multiply), TEST(imbalance_is_told_from_what_is_normal),
      TEST(a_slow_host_hides_its_imbalance), TEST(a_summary_charges_the_slow_host),
      TEST(small_io_is_charged_to_the_ranks_that_do_it), TEST(what_cannot_be_checked_is_listed),
      TEST(settings_that_sites_give_every_job_are_normal),
      TEST(a_setting_for_one_other_library_is_dead), TEST(settings_differ_unless_programs_do),
      TEST(rows_with_nothing_known_give_no_finding))
