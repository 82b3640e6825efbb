/* mpit-report: why a job is slow or stuck, and what to do about it. */
#include "report/summary.h"
#include "util/command.h"

int main(int argc, char **argv)
{
    static bool json;
    const struct command command = {
        .name = "mpit-report",
        .usage = "[JOB] [OPTION]...",
        .summary = "Say why a running or past job is slow or stuck, and how to fix it.\n"
                   "JOB is an id, the start of one, 'last' (the default) or a log file.",
        .flags =
            (const struct flag[]){
                {"json", .help = "report as JSON", .given = &json},
                {0},
            },
        .examples = "mpit-report\nmpit-report 7f3a --json",
    };
    int first = command_parse(&command, argc, argv);
    if (argc - first > 1)
        command_misused("give at most one job");

    struct report job = {0};
    struct mpit_error err;
    int status = EXIT_DONE;
    if (summary_read(&job, first < argc ? argv[first] : "last", 0, &err) < 0)
        status = command_fail("%s", err.text);
    else if (json)
        summary_print_json(&job);
    else
        summary_print(&job, stdout);
    report_free(&job);
    return status;
}
