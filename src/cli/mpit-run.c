/* mpit-run: start a job with the shim in every rank. */
#include <dlfcn.h>
#include <stdlib.h>

#include "launch/follower.h"
#include "launch/forward.h"
#include "launch/report-after.h"
#include "model/stuck.h"
#include "settings/assignments.h"
#include "settings/file.h"
#include "settings/pass.h"
#include "tune/at-launch.h"
#include "util/base.h"
#include "util/command.h"
#include "util/paths.h"

static int pass_settings(const struct words *files, const struct words *settings, char **command)
{
    static struct report asked; /* the command may borrow words from it */
    assignments_from_environment(&asked, assignments_from_file);
    for (size_t i = 0; i < files->count; i++)
        assignments_from_file(&asked, files->rows[i]);
    for (size_t i = 0; i < settings->count; i++)
        assignments_add(&asked, settings->rows[i]);
    return settings_pass(&asked, command);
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
    bool pvars = false, report = false;
    const char *stuck_after = NULL, *end_stuck = NULL;
    struct run_tuning tuning = {0};
    const struct command command = {
        .name = "mpit-run",
        .usage = "[OPTION]... -- LAUNCHER [ARGUMENT]... PROGRAM [ARGUMENT]...",
        .summary =
            "Start an MPI job with mpit's shim in every rank, and exit with the job's status.",
        .flags =
            (const struct flag[]){
                {"set", 's', "NAME=VALUE", "set a variable of MPI, UCX, OpenMP... at launch",
                 .values = &settings},
                {"file", 'f', "FILE", "set those in a settings file or job script",
                 .values = &files},
                {"report", .help = "print the report of mpit-report on stderr when the job ends",
                 .given = &report},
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
                    "mpit-run -s btl_self_eager_limit=16k -s UCX_TLS=rc -- mpirun -n 4 ./app",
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
    if (report)
        report_after_launch();
    __typeof__(&run_tuning) run = tuning.tune || tuning.tuned ? load_tuning() : NULL;
    return run ? run(&tuning, argv + first) : launcher_become(argv + first, settings_file_value);
}
