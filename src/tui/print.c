#include "tui/print.h"

#include <sys/ioctl.h>
#include <unistd.h>

#include "fabric/describe.h"
#include "model/json.h"
#include "tui/frame.h"
#include "tui/openmetrics.h"
#include "tui/reading.h"
#include "tui/terminal.h"
#include "util/base.h"
#include "util/command.h"

#define FRAME_PARTS (READING_PARTS | PART_SITES | PART_PEERS)
#define JSON_PARTS (FRAME_PARTS | PART_PORT_COUNTERS)

enum { PIPE_WIDTH = 120 };

static struct standing_rows standing;

static void print_json(struct report *now, bool one_line)
{
    fabric_warn(now);
    json_print(json_pack("{so so so so so so so so so so so so so so so}", "job",
                         json_row(TABLE_jobs, now->jobs.rows), "findings",
                         json_rows(now, TABLE_findings), "unchecked",
                         json_rows(now, TABLE_unchecked), "ranks", json_rows(now, TABLE_ranks),
                         "calls", json_calls(now), "comms", json_rows(now, TABLE_comms), "settings",
                         json_in_force(now), "notes", json_rows(now, TABLE_notes), "fabrics",
                         json_rows(now, TABLE_fabrics), "ports", json_rows(now, TABLE_ports),
                         "hosts", json_rows(now, TABLE_hosts), "transports",
                         json_rows(now, TABLE_transports), "port_counters",
                         json_rows(now, TABLE_port_counters), "sites", json_rows(now, TABLE_sites),
                         "peers", json_rows(now, TABLE_peers)),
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
        if (reading_take(&standing, job, now, JSON_PARTS, &err) < 0)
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

int top_print(struct model *model, enum top_form form, double interval)
{
    static struct report now;
    struct mpit_error err;
    bool json = form == TOP_JSON || form == TOP_JSON_LINES;
    if (reading_take(&standing, &model->job, &now, json ? JSON_PARTS : FRAME_PARTS, &err) < 0)
        return command_fail("%s", err.text);
    if (form == TOP_JSON_LINES)
        return stream_json(&model->job, &now, interval);
    if (json)
        print_json(&now, false);
    else if (form == TOP_METRICS)
        metrics_print(stdout, &now);
    else
        print_frame(model, &now);
    return EXIT_DONE;
}
