/* Which variables are recorded, and their rows over many ranks. */
#include "daemon/context.h"
#include "launch/as-typed.h"
#include "launch/recorded.h"
#include "unit.h"
#include "util/ranges.h"

static void keys_are_told_from_settings(void)
{
    static const char *const keys[][2] = {
        {"OMPI_MCA_my_token", "1"},
        {"FI_AUTHKEY", "1"},
        {"PSM3_UUID", "1"},
        {"UCX_X", "983c10604d9f42fb-2f63b22be2b09f0b"},
        {"UCX_X", "8d5d0000-d5ef-a2c6-bc63-0600346ffe74"},
        {"UCX_X", "wJalrXUtnFEMI/K7MDENG/bPxRfiCYzzEXAMPLE"},
        {"UCX_X", "ghp_abc"},
        {"UCX_X", "https://me:word@host/path"},
        {"UCX_X", "user=me;Password=word"},
    };
    static const char *const settings[][2] = {
        {"UCX_IB_PKEY", "0x7fff"},
        {"UCX_RKEY_PTR_SEG_SIZE", "512k"},
        {"OMPI_MCA_btl_openib_flow_credits", "8"},
        {"UCX_NET_DEVICES", "mlx5_0:1,mlx5_1:1,mlx5_2:1,mlx5_3:1"},
        {"SLURM_CPU_BIND", "quiet,mask_cpu:0x00000000FFFFFFFF00000000FFFFFFFF,0xFFFFFFFF0000"},
        {"OPAL_PREFIX", "/opt/spack/openmpi-4.1.4-x7hq2kzn5wvb3jd6tfa4mc2pylr5e3gs"},
        {"I_MPI_ADJUST_ALLREDUCE", "4:0-100,5001-10000;1:101-3200@1-16"},
        {"MPICH_MPIIO_HINTS", "*:romio_cb_write=enable:cb_nodes=16"},
        {"KMP_AFFINITY", "granularity=fine,proclist=[0-15,32-47],explicit"},
    };
    for (size_t i = 0; i < COUNT_OF(keys); i++)
        ASSERT_TEXT(recorded_is_secret(keys[i][0], keys[i][1]) ? NULL : keys[i][1], NULL);
    for (size_t i = 0; i < COUNT_OF(settings); i++) {
        bool kept =
            recorded_name(settings[i][0]) && !recorded_is_secret(settings[i][0], settings[i][1]);
        ASSERT_TEXT(kept ? NULL : settings[i][0], NULL);
    }
    CU_ASSERT(!recorded_name("OMPI_COMM_WORLD_RANK=3") && !recorded_name("PMIX_SERVER_URI4"));
    CU_ASSERT(!recorded_name("HOME") && !recorded_name("MPIT_SET") && !recorded_name("FILE"));
}

static void a_launch_line_loses_only_keys(void)
{
    static const char *const lines[][2] = {
        {"mpirun -x UCX_KEY=a -x UCX_TLS=rc,sm -x UCX_KEY 'my app' '' a,,b",
         "mpirun -x UCX_TLS=rc,sm -x UCX_KEY 'my app' '' a,,b"},
        {"mpirun --mca my_secret a --mca btl self app", "mpirun --mca btl self app"},
        {"mpiexec -genv FI_TOKEN a -env FI_TOKEN=a app", "mpiexec app"},
        {"env FI_TOKEN=a srun --export=ALL,FI_TOKEN=a,FI_X=b app",
         "env srun --export=ALL,FI_X=b app"},
    };
    struct report text = {0};
    for (size_t i = 0; i < COUNT_OF(lines); i++)
        ASSERT_TEXT(launch_as_typed(&text, lines[i][0]), lines[i][1]);
    report_free(&text);
}

static void ranges_are_subtracted(void)
{
    static const char *const cases[][3] = {
        {"0-9", "0,3-4,9", "1-2,5-8"}, {"0-3,6-9", "2-7", "0-1,8-9"}, {"4-5", "0-1,8", "4-5"},
        {"0-3", "0-3", NULL},          {"1,3", NULL, "1,3"},          {"x,5-2,7", "-", "7"}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct buffer rest = {0};
        ranges_subtract(&rest, cases[i][0], cases[i][1]);
        ASSERT_TEXT(rest.data, cases[i][2]);
        buffer_free(&rest);
    }
}

static void add(struct report *rows, const char *name, const char *value, int rank, enum use use)
{
    *REPORT_ADD(rows, environment) =
        (struct env_variable){name, value, report_printf(rows, "%d", rank), .use = use};
}

static void rows_stay_small_at_100000_ranks(void)
{
    enum { RANKS = 100000, PER_HOST = 100, FAN = 40 };
    struct report job = {0}, branch = {0}, notes = {0};
    for (int first = 0; first < RANKS; first += PER_HOST) {
        struct report host = {0};
        for (int rank = first; rank < first + PER_HOST; rank++) {
            add(&host, NULL, RANKS_HEARD, rank, USE_NONE);
            add(&host, "FI_OWN", report_printf(&host, "%d", rank), rank, USE_READ);
            add(&host, "FI_SAME", "1", rank, rank == RANKS - 1 ? USE_READ : USE_UNREAD);
            if (rank % 2)
                add(&host, "FI_ODD", "1", rank, USE_UNREAD);
        }
        context_merge(&host);
        report_merge(&branch, &host, PART_CONTEXT);
        report_free(&host);
        if ((first / PER_HOST + 1) % FAN == 0) {
            context_merge(&branch);
            report_merge(&job, &branch, PART_CONTEXT);
            report_free(&branch);
        }
    }
    context_merge(&job);
    context_finish(&job, &(struct host){0}, RANKS, &notes);
    CU_ASSERT_EQUAL_FATAL(job.environment.count, 2 + 9 + 1);
    const struct env_variable *rows = job.environment.rows;
    CU_ASSERT(rows[0].rank_count == RANKS / 2 && strlen(rows[0].ranks) < 1010);
    CU_ASSERT(starts_with(rows[0].ranks, "1,3,5,") && strstr(rows[0].ranks, ",..."));
    CU_ASSERT(!rows[1].value && starts_with(rows[1].ranks, "0,2,4,"));
    CU_ASSERT(rows[10].varies && rows[10].rank_count == RANKS - 8);
    CU_ASSERT(!rows[11].ranks && rows[11].use == USE_READ);
    report_free(&job);
}

static void nothing_is_unread_while_ranks_are_missing(void)
{
    struct report job = {0}, notes = {0};
    add(&job, NULL, RANKS_HEARD, 0, USE_NONE);
    add(&job, "FI_X", "1", 0, USE_UNREAD);
    context_finish(&job, &(struct host){0}, 2, &notes);
    CU_ASSERT(job.environment.count == 1 && job.environment.rows->use == USE_UNKNOWN);
    report_free(&job);
}

SUITE("context", TEST(keys_are_told_from_settings), TEST(a_launch_line_loses_only_keys),
      TEST(ranges_are_subtracted), TEST(rows_stay_small_at_100000_ranks),
      TEST(nothing_is_unread_while_ranks_are_missing))
