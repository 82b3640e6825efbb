/* mpit-top: watch a job. */
#include <unistd.h>

#include "cli/command.h"
#include "cli/json.h"
#include "core/base.h"
#include "tui/screen.h"
#include "tui/view.h"

static void print_json(const struct model *model, bool one_line)
{
    const struct report *now = &model->now;
    json_print(json_pack("{so so so so so so}", "job", json_row(TABLE_jobs, now->jobs.rows),
                         "ranks", json_rows(now, TABLE_ranks), "calls", json_calls(now), "comms",
                         json_rows(now, TABLE_comms), "settings", json_in_force(now), "notes",
                         json_rows(now, TABLE_notes)),
               one_line);
}

static int stream_json(struct model *model, double interval)
{
    for (;;) {
        print_json(model, true);
        if (fflush(stdout) != 0 || !same(model->now.jobs.rows[0].state, "running"))
            return EXIT_DONE;
        sleep_ns((int64_t)(interval * 1e9));
        if (model_refresh(model) < 0)
            return command_fail("%s", model->problem.text);
    }
}

int main(int argc, char **argv)
{
    static struct model model;
    const char *interval_typed = "1";
    bool once = false, json = false;
    const struct command command = {
        .name = "mpit-top",
        .usage = "[OPTION]...",
        .summary = "Watch an MPI job: its ranks, its calls and the settings in force.",
        .flags =
            (const struct flag[]){
                {"job", 'j', "JOB", "the job, if it is not the only one running",
                 .value = &model.wanted},
                {"once", '1', .help = "print one frame and exit, as it does off a terminal",
                 .given = &once},
                {"interval", 'i', "S", "refresh every S seconds (1)", .value = &interval_typed},
                {"json", .help = "report as JSON: one line for each interval, unless --once",
                 .given = &json},
                {0},
            },
    };
    if (command_parse(&command, argc, argv) < argc)
        command_misused("it takes only options; for one job, use --job JOB");
    double interval = command_number("interval", interval_typed, 0.05, 3600);
    bool interactive = !once && !json && isatty(STDIN_FILENO) && isatty(STDOUT_FILENO);

    /* On a terminal it waits for a job, since it is often started right after the launcher. */
    if (model_refresh(&model) < 0 && (!interactive || model.wanted))
        return command_fail("%s", model.problem.text);
    if (interactive)
        return screen_run(&model, interval, &model.problem) == 0
                   ? EXIT_DONE
                   : command_fail("%s", model.problem.text);
    if (json && !once)
        return stream_json(&model, interval);
    if (json) {
        print_json(&model, false);
    } else {
        struct sheet sheet = {0};
        view_job(&sheet, &model, SIZE_MAX);
        sheet_print(&sheet, stdout);
    }
    return EXIT_DONE;
}
