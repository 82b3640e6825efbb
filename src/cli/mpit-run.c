/* mpit-run: start a job with the shim in every rank. */
#include "cli/command.h"
#include "cli/launcher.h"

int main(int argc, char **argv)
{
    const struct command command = {
        .name = "mpit-run",
        .usage = "[OPTION]... -- LAUNCHER [ARGUMENT]... PROGRAM [ARGUMENT]...",
        .summary =
            "Start an MPI job with mpit's shim in every rank, and exit with the job's status.",
        .flags = (const struct flag[]){{0}},
        .examples = "mpit-run -- mpirun -n 4 ./app",
        .runs_another = true,
    };
    int first = command_parse(&command, argc, argv);
    if (first == argc)
        command_misused(
            "give the command that starts the job, such as: mpit-run -- mpirun -n 4 ./app");
    struct mpit_error err;
    int status = launcher_exec(argv + first, &err);
    command_fail("%s", err.text);
    return status;
}
