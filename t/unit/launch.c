#include <unistd.h>

#include "launch/edit.h"
#include "launch/line.h"
#include "launch/rank-environment.h"
#include "vars/launch-plan.h"

#include "unit.h"

/* The words last until the next call. */
static char **words(const char *line)
{
    static char text[256], *rows[32];
    char *rest = text;
    text_copy_or_empty(text, sizeof text, line);
    for (size_t i = 0; (rows[i] = strsep(&rest, " ")); i++)
        ;
    return rows;
}

static const char *program_of(const struct launcher *launcher, const char *options)
{
    struct launch_line line = {launcher, .options = words(options)};
    char **program = line.options;
    FOR_EACH_OPTION (option, &line, line.options)
        program = option.end;
    return *program;
}

static const char *value_of(const struct launcher *launcher, enum option_role role,
                            const char *options)
{
    struct launch_line line = {launcher, .options = words(options)};
    FOR_EACH_OPTION (option, &line, line.options) {
        if (option.role == role)
            return option.value;
    }
    return NULL;
}

static int64_t ranks_of(const struct launcher *launcher, const char *options)
{
    return launch_line_ranks(&(struct launch_line){launcher, .options = words(options)});
}

static void where_the_program_starts(void)
{
    ASSERT_TEXT(program_of(&launcher_srun, "--reservation test -lN2 --exclusive app -n 9"), "app");
    ASSERT_TEXT(program_of(&launcher_srun, "--reserv test -K1 -lJ test -u app"), "app");
    ASSERT_TEXT(program_of(&launcher_srun, "--site-option value --site-flag -l app"), "app");
    ASSERT_TEXT(program_of(&launcher_openmpi4, "--mca a -1 -x A -s app -x B"), "app");
    ASSERT_TEXT(program_of(&launcher_openmpi5, "--prtemca a b --oversubscribe app"), "app");
    ASSERT_TEXT(program_of(&launcher_hydra, "-genv A b -env A=b -l app"), "app");
    ASSERT_TEXT(program_of(&launcher_intel, "-s all -genvnone app"), "app");
    ASSERT_TEXT(program_of(&launcher_pals, "-n4 -ppn 2 --env A=b --envall app"), "app");
    ASSERT_TEXT(program_of(&launcher_aprun, "-cc none -N2 -ss app"), "app");
    ASSERT_TEXT(program_of(&launcher_jsrun, "-n6 -EA=b -b rs -i app"), "app");
    ASSERT_TEXT(program_of(&launcher_flux, "-o pmi=simple --env -* -x app"), "app");
    ASSERT_TEXT(program_of(NULL, "-genv A b --mca a b --oversubscribe app"), "app");
    ASSERT_TEXT(program_of(&launcher_openmpi4, "--mca a"), NULL);
}

static void the_number_of_ranks(void)
{
    CU_ASSERT(ranks_of(&launcher_srun, "-N 2 app -n 1000") == RANKS_NOT_YET_KNOWN);
    CU_ASSERT(ranks_of(&launcher_srun, "-ln4 -c 8 app -n 1000") == 4);
    CU_ASSERT(ranks_of(&launcher_srun, "--ntasks=3 --ntasks-per-node=1 app") == 3);
    CU_ASSERT(ranks_of(&launcher_openmpi5, "-c 8 app") == 8);
    CU_ASSERT(ranks_of(&launcher_hydra, "-n 2 app : -n 2 other") == RANKS_NOT_YET_KNOWN);
    CU_ASSERT(ranks_of(&launcher_jsrun, "-n 2 -a 4 app") == RANKS_NOT_YET_KNOWN);
    CU_ASSERT(ranks_of(&launcher_jsrun, "-n 2 -p 8 app : x") == 8);
    CU_ASSERT(ranks_of(NULL, "-np 5 app") == 5);
    struct launch_line line = launch_line_of(words("timeout 60 sh -n 1000"));
    CU_ASSERT(launch_line_ranks(&line) == RANKS_NOT_YET_KNOWN);
}

static void hosts_and_binding(void)
{
    CU_ASSERT(
        launch_line_hosts(&(struct launch_line){&launcher_srun, .options = words("-N3 app")}) == 3);
    CU_ASSERT(launch_line_hosts(&(struct launch_line){&launcher_openmpi4,
                                                      .options = words("-N 3 -H a,b app")}) == 2);
    ASSERT_TEXT(value_of(&launcher_srun, OPTION_BINDING, "--cpu-bind=cores app"), "cores");
    ASSERT_TEXT(value_of(&launcher_aprun, OPTION_BINDING, "-cc depth app"), "depth");
    ASSERT_TEXT(value_of(&launcher_hydra, OPTION_BINDING, "app -bind-to core"), NULL);
}

static void commands_that_run_another(void)
{
    ASSERT_TEXT(*launch_skip_wrappers(words("timeout -k 5 60 env -u test A=b sh mpirun")), "sh");
    ASSERT_TEXT(*launch_skip_wrappers(words("taskset -c 0-3 nice -n 5 sh")), "sh");
    ASSERT_TEXT(*launch_skip_wrappers(words("timeout --foreground 60 sh")), "sh");
    ASSERT_TEXT(*launch_skip_wrappers(words("salloc -J test -N 2 sh")), "sh");
    ASSERT_TEXT(*launch_skip_wrappers(words("timeout")), NULL);
}

static void lists_of_variables(void)
{
    const char *names[] = {"MPIT_A", PRELOAD};
    struct edit edit = {.shim = "/s", .names = {names, COUNT_OF(names)}};
    ASSERT_TEXT(edit_extend_list(&edit, "'B=1,MPIT_A',LD_PRELOAD=x", edit_commas, false),
                "'B=1,MPIT_A',LD_PRELOAD=/s:x,MPIT_A");
    ASSERT_TEXT(edit_extend_list(&edit, "MPIT_AB;;MPIT_A", ";", false),
                "MPIT_AB;MPIT_A;LD_PRELOAD");
    ASSERT_TEXT(edit_with_shim(&edit, "a:/old/libmpit-shim.so b"), "a:/s b");
    report_free(&edit.text);
}

static void a_rank_believes_the_nearest_launcher(void)
{
    char **saved = environ;
    environ = words("SLURM_PROCID=0 SLURM_LOCALID=0");
    CU_ASSERT(!launcher_started_us() && launcher_rank() == -1 && launcher_ranks() == 0);
    environ = words("SLURM_LOCALID=0 SLURM_STEP_NUM_TASKS=2 FLUX_TASK_RANK=5 FLUX_JOB_SIZE=8 "
                    "FLUX_TASK_LOCAL_ID=1");
    CU_ASSERT(launcher_rank() == 5 && launcher_ranks() == 8 && launcher_rank_here() == 1);
    environ = words("PALS_APID=a PALS_RANKID=3 PALS_LOCAL_SIZE=4");
    uint64_t key = launcher_job_key();
    CU_ASSERT(launcher_started_us() && launcher_ranks_here() == 4 && !launcher_has_names());
    environ = words("PALS_APID=b");
    CU_ASSERT(key && launcher_job_key() != key);
    environ = saved;
}

SUITE("launch", TEST(where_the_program_starts), TEST(the_number_of_ranks), TEST(hosts_and_binding),
      TEST(commands_that_run_another), TEST(lists_of_variables),
      TEST(a_rank_believes_the_nearest_launcher))
