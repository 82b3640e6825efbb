/* mpit-top: watch a job. */
#include <unistd.h>

#include "tui/print.h"
#include "tui/screen.h"
#include "tui/stacks.h"
#include "util/command.h"

static int watch(struct model *model, double interval)
{
    struct mpit_error err;
    int under_way = screen_run(model, interval, &err);
    if (under_way < 0)
        return command_fail("%s", err.text);
    if (under_way)
        command_fail("a change was still under way; mpit-log show has its outcome");
    return under_way ? EXIT_UNSETTLED : EXIT_DONE;
}

int main(int argc, char **argv)
{
    static struct model model;
    const char *job = NULL, *interval_typed = "1";
    bool once = false, json = false, metrics = false, stacks = false;
    const struct command command = {
        .name = "mpit-top",
        .usage = "[OPTION]...",
        .summary = "Watch an MPI job: its ranks, its calls and its settings. In the dashboard, ? "
                   "lists the keys.",
        .flags =
            (const struct flag[]){
                {"job", 'j', "JOB", "a running or past job, if not the only one running",
                 .value = &job},
                {"once", '1', .help = "print one frame and exit, as it does off a terminal",
                 .given = &once},
                {"interval", 'i', "S", "refresh every S seconds (1)", .value = &interval_typed},
                {"json", .help = "report as JSON: one line for each interval, unless --once",
                 .given = &json},
                {"stacks", .help = "print where the ranks are in the program, once",
                 .given = &stacks},
                {"openmetrics", .help = "print the counters once, for Prometheus",
                 .given = &metrics},
                {0},
            },
        .examples = "mpit-top\nmpit-top --job last\nmpit-top --json -i 10 >>job.jsonl",
    };
    if (command_parse(&command, argc, argv) < argc)
        command_misused("it takes only options; for one job, use --job JOB");
    double interval = command_number("interval", interval_typed, 0.05, 3600);
    if (metrics && (json || stacks))
        command_misused("give %s or --openmetrics, not both", json ? "--json" : "--stacks");
    bool interactive =
        !once && !stacks && !json && !metrics && isatty(STDIN_FILENO) && isatty(STDOUT_FILENO);

    /* On a terminal it waits for a job, since it is often started right after the launcher. */
    struct mpit_error err;
    if (job || !interactive) {
        if (job_await(&model.job, job, &err) < 0)
            return command_fail("%s", err.text);
        model.has_job = true;
    }
    if (interactive)
        return watch(&model, interval);
    if (stacks)
        return top_print_stacks(&model.job, json);
    if (json)
        return top_print(&model, once ? TOP_JSON : TOP_JSON_LINES, interval);
    return top_print(&model, metrics ? TOP_METRICS : TOP_FRAME, interval);
}
