/* mpit-probe: measure when a library reads each of its variables. */
#include "probe/probe.h"
#include "util/command.h"

int main(int argc, char **argv)
{
    struct probe_options asked = {0};
    const char *timeout = NULL;
    const struct command command = {
        .name = "mpit-probe",
        .usage = "[PATTERN] [OPTION]... [-- LAUNCHER [ARGUMENT]... PROGRAM]",
        .summary = "Measure when an MPI library reads its variables, in throw-away jobs, and keep "
                   "the result.",
        .flags =
            (const struct flag[]){
                {"mpi", 'm', "PATH", "this prefix or library", .value = &asked.mpi},
                {"launcher", 0, "PROGRAM", "start the built-in workload with this, such as srun",
                 .value = &asked.launcher},
                {"timeout", 't', "S", "give up on one run after this long", .value = &timeout},
                {"output", 'o', "FILE", "write the table here, and keep nothing",
                 .value = &asked.output},
                {"json", .help = "report as JSON", .given = &asked.json},
                {0},
            },
        .examples =
            "mpit-probe --mpi /opt/mpich\nmpit-probe '*_ch4_*' -- mpiexec -n 8 ./app small.in",
    };
    char **program = command_split(&argc, argv);
    int first = command_parse(&command, argc, argv);
    if (argc - first > 1)
        command_misused("give one pattern, in quotes if it has a *; a command goes after --");
    if (program && (!*program || asked.launcher))
        command_misused("after --, give a whole command, and no --launcher");

    asked.pattern = argv[first];
    asked.command = program;
    asked.timeout = timeout ? command_number("timeout", timeout, 0.1, 1e6) : 0;
    return probe_library(&asked);
}
