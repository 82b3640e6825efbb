/* mpit-replay: run a job again with the settings that it had. */
#include "replay/replay.h"
#include "settings/assignments.h"
#include "util/base.h"
#include "util/command.h"
#include "util/paths.h"

int main(int argc, char **argv)
{
    static struct replay replay;
    static struct replay_options options;
    static struct words settings;
    const struct command command = {
        .name = "mpit-replay",
        .usage = "JOB [OPTION]... [-- LAUNCHER [ARGUMENT]... PROGRAM [ARGUMENT]...]",
        .summary =
            "Run a job again with its settings: those at launch, and each change at the same call.",
        .flags =
            (const struct flag[]){
                {"set", 's', "NAME=VALUE", "use this value throughout instead",
                 .values = &settings},
                {"fix", .help = "apply the fixes of the job's findings", .given = &replay.fix},
                {"final", .help = "use the job's last settings from the start",
                 .given = &replay.final},
                {"dry-run", 'n', .help = "print the plan, and run nothing",
                 .given = &options.dry_run},
                {"strict", .help = "refuse if anything would not be as it was",
                 .given = &options.strict},
                {"trust", .help = "run the command in a log that is not your own",
                 .given = &options.trust},
                {"mpi", 'm', "PATH", "the MPI library, if the command does not show it",
                 .value = &options.mpi},
                {"json", .help = "print the plan as JSON; implies --dry-run",
                 .given = &options.json},
                {0},
            },
        .examples = "mpit-replay last --fix\nmpit-replay 7f3a --final -- mpirun -n 64 ./app big.in",
    };
    char **launch = command_split(&argc, argv);
    options.command = launch && *launch ? launch : NULL;
    int first = command_parse(&command, argc, argv);
    if (first + 1 != argc)
        command_misused("give one job, such as 'last', and any command after --");
    options.job = argv[first];
    options.dry_run |= options.json;
    for (size_t i = 0; i < settings.count; i++) {
        if (!strchr(settings.rows[i], '='))
            command_misused("'%s' is not NAME=VALUE", settings.rows[i]);
        assignments_add(&replay.overrides, settings.rows[i]);
    }
    char home[PATH_MAX];
    if (path_in_home(home, NULL, NULL) == 0) /* absolute, since the replay changes directory */
        setenv("MPIT_HOME", home, 1);
    return replay_job(&replay, &options);
}
