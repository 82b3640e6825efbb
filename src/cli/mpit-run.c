/* mpit-run: start a job with the shim in every rank. */
#include <dlfcn.h>
#include <stdlib.h>

#include "launch/follower.h"
#include "launch/forward.h"
#include "launch/line.h"
#include "model/stuck.h"
#include "settings/assignments.h"
#include "settings/file.h"
#include "tune/at-launch.h"
#include "util/base.h"
#include "util/command.h"
#include "util/text.h"
#include "vars/launch-plan.h"
#include "vars/which-mpi.h"

enum { LONGEST_LIST = 100000 }; /* Linux allows 128 KiB for one entry of the environment */

static size_t print_refusals(const struct report *report)
{
    size_t count = 0;
    FOR_EACH (note, report->notes) {
        count += same(note->kind, "refused");
        if (text_in_list("refused,skipped,unchecked", note->kind))
            command_fail("%s", note->text);
    }
    return count;
}

/* Where the library cannot be told from here, or does not load here, the ranks are the judges. */
static size_t count_refusals(const struct report *asked, char **command)
{
    char library[PATH_MAX];
    struct launch_plan plan = {0};
    struct launch_line line = launch_line_of(command);
    bool planned = asked->settings.count && which_mpi_of_command(library, command) &&
                   launch_plan_make(&plan, asked, library, launch_line_ranks(&line), NULL) == 0;
    size_t count = print_refusals(planned ? &plan.report : asked);
    launch_plan_free(&plan);
    return count;
}

/* Everything travels in MPIT_SET, so that a rank on another host needs no file. */
static int pass_settings(const struct words *files, const struct words *settings, char **command)
{
    struct report asked = {0};
    struct buffer list = {0};
    assignments_from_environment(&asked, assignments_from_file);
    for (size_t i = 0; i < files->count; i++)
        assignments_from_file(&asked, files->rows[i]);
    for (size_t i = 0; i < settings->count; i++)
        assignments_add(&asked, settings->rows[i]);
    assignments_to_list(&list, &asked);

    int status = EXIT_DONE;
    if (count_refusals(&asked, command))
        status = command_fail("the job was not started");
    else if (list.size > LONGEST_LIST || list.failed || asked.failed)
        status = command_fail("the settings are too long to pass to the job");
    else if (list.size)
        setenv("MPIT_SET", list.data, 1);
    unsetenv("MPIT_SETTINGS");
    buffer_free(&list);
    report_free(&asked);
    return status;
}

static void pass_limit(const char *option, const char *variable, const char *typed)
{
    if (!typed)
        return;
    command_number(option, typed, 0, LONGEST_STUCK_LIMIT);
    setenv(variable, typed, 1);
}

static __typeof__(&run_tuning) load_tuning(void)
{
    char path[PATH_MAX];
    struct mpit_error err;
    if (path_in_tree(path, "lib/mpit/tuning.so", &err) == 0) {
        void *module = dlopen(path, RTLD_NOW), *entry = module ? dlsym(module, "run_tuning") : NULL;
        if (entry)
            return entry;
        error_set(&err, "%s", text_or(dlerror(), path));
    }
    command_fail("%s; the job runs untuned", err.text);
    return NULL;
}

int main(int argc, char **argv)
{
    static struct words settings, files;
    bool pvars = false;
    const char *stuck_after = NULL, *end_stuck = NULL;
    struct run_tuning tuning = {0};
    const struct command command = {
        .name = "mpit-run",
        .usage = "[OPTION]... -- LAUNCHER [ARGUMENT]... PROGRAM [ARGUMENT]...",
        .summary =
            "Start an MPI job with mpit's shim in every rank, and exit with the job's status.",
        .flags =
            (const struct flag[]){
                {"set", 's', "NAME=VALUE", "set a variable before MPI_Init", .values = &settings},
                {"file", 'f', "FILE", "set those in a settings file or job script",
                 .values = &files},
                {"pvars", .help = "turn on performance variables, and sample them into the log",
                 .given = &pvars},
                {"stuck-after", 0, "S",
                 "log and tell of a hang after S seconds without progress (30)",
                 .value = &stuck_after},
                {"end-stuck", 0, "S", "end the job after S seconds without progress",
                 .value = &end_stuck},
                {"tune", .help = "tune the job's collectives as it runs, with mpit-tune",
                 .given = &tuning.tune},
                {"budget", 0, "S", "with --tune: spend at most S seconds on it (60)",
                 .value = &tuning.budget},
                {"reductions", .help = "with --tune: also tune reductions",
                 .given = &tuning.reductions},
                {"tuned", .help = "start with the winners last found for this program and shape",
                 .given = &tuning.tuned},
                {0},
            },
        .examples = "mpit-run -- mpirun -n 4 ./app\n"
                    "mpit-run -s btl_self_eager_limit=16k -- mpirun -n 4 ./app",
        .runs_another = true,
    };
    int first = command_parse(&command, argc, argv);
    if (first == argc)
        command_misused(
            "give the command that starts the job, such as: mpit-run -- mpirun -n 4 ./app");
    for (size_t i = 0; i < settings.count; i++) {
        if (!strchr(settings.rows[i], '='))
            command_misused("'%s' is not NAME=VALUE", settings.rows[i]);
    }
    if (!tuning.tune && (tuning.budget || tuning.reductions))
        command_misused("--budget and --reductions go only with --tune");
    if (tuning.budget)
        command_number("budget", tuning.budget, LEAST_BUDGET, MOST_BUDGET);
    pass_limit("stuck-after", "MPIT_STUCK_AFTER", stuck_after);
    pass_limit("end-stuck", "MPIT_END_STUCK", end_stuck);
    if (pass_settings(&files, &settings, argv + first) != EXIT_DONE)
        return EXIT_FAILED;
    if (pvars)
        setenv("MPIT_PVARS", "1", 1);
    follower_start();
    __typeof__(&run_tuning) run = tuning.tune || tuning.tuned ? load_tuning() : NULL;
    return run ? run(&tuning, argv + first) : launcher_become(argv + first, settings_file_value);
}
