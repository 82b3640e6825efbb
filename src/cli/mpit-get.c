/* mpit-get: show the values that are in force. */
#include <limits.h>

#include "client/get.h"
#include "util/command.h"

int main(int argc, char **argv)
{
    const char *job = NULL, *comm = NULL, *rank = NULL;
    bool json = false;
    const struct command command = {
        .name = "mpit-get",
        .usage = "PATTERN... [OPTION]...",
        .summary =
            "Show the values that are in force in an MPI job. A PATTERN is a name or a glob.",
        .flags =
            (const struct flag[]){
                {"comm", 'c', "C", "on this communicator: world, a name or an id", .value = &comm},
                {"rank", 'r', "R", "on this rank", .value = &rank},
                {"job", 'j', "JOB", "the job, if it is not the only one running", .value = &job},
                {"json", .help = "report as JSON", .given = &json},
                {0},
            },
        .examples =
            "mpit-get coll_tuned_bcast_algorithm --comm world\nmpit-get '*bcast*' --job last",
    };
    int first = command_parse(&command, argc, argv);
    if (first == argc)
        command_misused("give a variable's name, or a pattern such as '*bcast*'");
    int64_t number = rank ? (int64_t)command_number("rank", rank, 0, INT_MAX) : UNKNOWN;
    return get_values(argv + first, job, comm, number, json);
}
