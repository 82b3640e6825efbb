/* mpit-log: the jobs that have been logged. */
#include "cli/command.h"
#include "cli/log.h"
#include "core/base.h"

int main(int argc, char **argv)
{
    const char *limit = NULL;
    bool json = false;
    const struct command command = {
        .name = "mpit-log",
        .usage = "[list] [OPTION]...\nshow [JOB] [OPTION]...",
        .summary =
            "List and show logged MPI jobs. JOB is an id, the start of one, 'last' or a log file.",
        .flags =
            (const struct flag[]){
                {"limit", 'n', "N", "list the newest N jobs, or with 0 all (20; all with --json)",
                 .value = &limit},
                {"json", .help = "report as JSON", .given = &json},
                {0},
            },
        .examples = "mpit-log show last",
    };
    int first = command_parse(&command, argc, argv), words = argc - first;
    const char *action = words ? argv[first] : "list";
    if (same(action, "list") && words <= 1)
        return log_list((size_t)command_number("limit", text_or(limit, json ? "0" : "20"), 0, 1e9),
                        json);
    if (same(action, "show") && words <= 2)
        return log_show(words == 2 ? argv[first + 1] : "last", json);
    if (same(action, "list") || same(action, "show"))
        command_misused("too many arguments for %s", action);
    command_misused("there is no action '%s'; there are list and show", action);
}
