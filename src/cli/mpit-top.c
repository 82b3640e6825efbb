/* mpit-top: watch a job. */
#include <sys/ioctl.h>
#include <unistd.h>

#include "fabric/describe.h"
#include "model/json.h"
#include "tui/frame.h"
#include "tui/openmetrics.h"
#include "tui/screen.h"
#include "tui/terminal.h"
#include "util/base.h"
#include "util/command.h"

#define JSON_PARTS (READING_PARTS | PART_PORT_COUNTERS)

enum { PIPE_WIDTH = 120 };

static void print_json(struct report *now, bool one_line)
{
    fabric_warn(now);
    json_print(json_pack("{so so so so so so so so so}", "job",
                         json_row(TABLE_jobs, now->jobs.rows), "ranks", json_rows(now, TABLE_ranks),
                         "calls", json_calls(now), "comms", json_rows(now, TABLE_comms), "settings",
                         json_in_force(now), "notes", json_rows(now, TABLE_notes), "fabrics",
                         json_rows(now, TABLE_fabrics), "ports", json_rows(now, TABLE_ports),
                         "port_counters", json_rows(now, TABLE_port_counters)),
               one_line);
}

static int stream_json(const struct job_ref *job, struct report *now, double interval)
{
    for (struct mpit_error err;;) {
        print_json(now, true);
        if (fflush(stdout) != 0 || now->jobs.rows[0].state != JOB_RUNNING)
            return EXIT_DONE;
        sleep_ns((int64_t)(interval * 1e9));
        report_free(now);
        if (job_read(job, now, JSON_PARTS, &err) < 0)
            return command_fail("%s", err.text);
    }
}

static void print_frame(struct model *model, struct report *now)
{
    struct winsize size = {0};
    struct buffer frame = {0};
    bool on_terminal = ioctl(STDOUT_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col;
    if (now->changes.count) /* for the names of values */
        job_read(&model->job, &model->catalog, PART_VARIABLES, NULL);
    model_take_reading(model, now);
    if (model_job(model))
        frame_print(&frame, model, on_terminal ? GREATER(size.ws_col, 80) : PIPE_WIDTH,
                    on_terminal && terminal_takes_utf8());
    fputs(buffer_text(&frame), stdout);
    buffer_free(&frame);
}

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
    static struct report now;
    const char *job = NULL, *interval_typed = "1";
    bool once = false, json = false, metrics = false;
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
                {"openmetrics", .help = "print the counters once, for Prometheus",
                 .given = &metrics},
                {0},
            },
        .examples = "mpit-top\nmpit-top --job last\nmpit-top --json -i 10 >>job.jsonl",
    };
    if (command_parse(&command, argc, argv) < argc)
        command_misused("it takes only options; for one job, use --job JOB");
    double interval = command_number("interval", interval_typed, 0.05, 3600);
    if (json && metrics)
        command_misused("give --json or --openmetrics, not both");
    bool interactive = !once && !json && !metrics && isatty(STDIN_FILENO) && isatty(STDOUT_FILENO);

    /* On a terminal it waits for a job, since it is often started right after the launcher. */
    struct mpit_error err;
    if (job || !interactive) {
        if (job_await(&model.job, job, &err) < 0)
            return command_fail("%s", err.text);
        model.has_job = true;
    }
    if (interactive)
        return watch(&model, interval);
    if (job_read(&model.job, &now, json ? JSON_PARTS : READING_PARTS, &err) < 0)
        return command_fail("%s", err.text);
    if (json && !once)
        return stream_json(&model.job, &now, interval);
    if (json)
        print_json(&now, false);
    else if (metrics)
        metrics_print(stdout, &now);
    else
        print_frame(&model, &now);
    return EXIT_DONE;
}
