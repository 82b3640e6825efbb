#include "tui/stacks.h"

#include "client/describe.h"
#include "diagnose/stacks.h"
#include "model/json.h"
#include "tui/views.h"
#include "util/base.h"
#include "util/command.h"

static void describe_stacks(struct text_table *table, const struct report *rows, int width)
{
    const struct job *job = rows->jobs.rows;
    if (rows->frames.count) {
        text_table_line(table, STYLE_PLAIN,
                        "The stacks of job %s at %s, rarest first:", text_or(job->id, "?"),
                        text_date(rows->frames.rows->time).s);
        stacks_describe(table, rows, SIZE_MAX, width);
    } else if (job->state == JOB_RUNNING) {
        text_table_line(table, STYLE_PLAIN, "Job %s has no stacks: its mpitd did not give any.",
                        text_or(job->id, "?"));
    } else {
        text_table_line(table, STYLE_PLAIN,
                        "Job %s has no stacks: they are logged only if a job is stuck or is sent "
                        "SIGTERM.",
                        text_or(job->id, "?"));
    }
}

int top_print_stacks(const struct job_ref *job, bool json)
{
    struct report rows = {0};
    struct text_table table = {0};
    struct mpit_error err;
    int status = job_read_stacks(job, &rows, &err) < 0 ? command_fail("%s", err.text) : EXIT_DONE;
    if (status == EXIT_DONE && json) {
        json_print(json_pack("{so so}", "job", json_row(TABLE_jobs, rows.jobs.rows), "stacks",
                             json_stacks(&rows)),
                   false);
    } else if (status == EXIT_DONE) {
        describe_stacks(&table, &rows, text_width_for(stdout));
        text_table_print(&table, stdout);
    }
    report_free(&rows);
    return status;
}

void view_stacks(const struct scene *scene, struct area area)
{
    static const enum role roles[] = {
        [STYLE_PLAIN] = ROLE_PLAIN, [STYLE_HEADING] = ROLE_STRONG, [STYLE_WARNING] = ROLE_WARNING};
    const struct model *model = scene->model;
    struct text_table table = {0};
    enum style style;
    size_t count = 0, at = 0, line = 0;
    if (model->stacks_asked != scene->ui->stacks_asked)
        text_table_line(&table, STYLE_PLAIN, "Reading the stacks…");
    else if (!model->stacks.jobs.count)
        text_table_wrap(&table, STYLE_WARNING, "", model->stacks_problem.text, area.width);
    else
        describe_stacks(&table, &model->stacks, area.width - 1);
    const char *title = text_table_next(&table, &at, &style);
    for (size_t end = at; text_table_next(&table, &end, &style);)
        count++;
    const struct column columns[] = {{text_or(title, ""), 0, 0, LEFT}, {0}};
    for (struct grid grid = grid_begin(area, columns, count, scene->cursor); grid_next(&grid);) {
        const char *text = "";
        for (; line <= grid.row; line++)
            text = text_table_next(&table, &at, &style);
        grid_text(&grid, roles[style], text);
    }
    text_table_free(&table);
}
