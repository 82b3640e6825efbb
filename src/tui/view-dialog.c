/* The box in front of a view. */
#include "model/history.h"
#include "tui/views.h"
#include "util/base.h"
#include "vars/job-settings.h"
#include "vars/variable.h"

enum { MOST_WIDTH = 100, MOST_PREVIEWED = 5 };

static void draw_help(struct area *area)
{
    static const char *const keys[][2] = {
        {"0-9 P F Tab", "choose a view; also h and l, left and right, or a click"},
        {"j k g G", "move; also the arrows, PgUp, PgDn, Home, End, the wheel"},
        {"/", "search as you type; Esc clears it"},
        {"s r", "sort by the next column, reverse; or click a heading"},
        {"Enter", "list all call sites, edit a variable, open a job or a change"},
        {"f c C", "variables: filter, next category, previous category"},
        {"u", "take the last change back"},
        {"R", "replay this job's settings onto a running job"},
        {"[ ] { }", "step through time, by one sample or ten; Esc returns"},
        {"p Space", "pause"},
        {"+ -", "double or halve the interval"},
        {"q", "quit"},
    };
    for (size_t i = 0; i < COUNT_OF(keys); i++) {
        struct area line = cut_top(area, 1);
        put(&line, ROLE_ACCENT, "%-15s", keys[i][0]);
        put(&line, ROLE_PLAIN, "%s", keys[i][1]);
    }
    cut_top(area, 1);
    put_wrapped(area, ROLE_FAINT,
                "Time in MPI includes waiting: the rank that is least in MPI is "
                "usually the one that the others wait for. A dash is a figure that is not known.");
}

static void draw_options(struct dialog *dialog, struct area *area, const char *title)
{
    const struct column columns[] = {{title, 0, 0, LEFT}, {0}};
    size_t count = dialog->options.settings.count;
    struct area list =
        cut_top(area, LESSER((int)count + 1, area->height - 2 * dialog->takes_typing));
    for (struct grid grid = grid_begin(list, columns, count, &dialog->cursor); grid_next(&grid);)
        grid_text(&grid, ROLE_PLAIN, dialog->options.settings.rows[grid.row].name);
}

static void draw_value(struct dialog *dialog, struct area *area)
{
    if (dialog->options.settings.count)
        draw_options(dialog, area, "Which value?");
    else
        put_line(area, ROLE_PLAIN, "It is now %s job-wide.", dialog->value);
    if (dialog->takes_typing) {
        struct area line = cut_top(area, 1);
        size_t length = strlen(dialog->typed), room = (size_t)GREATER(line.width - 13, 1);
        put(&line, ROLE_HEADING, "New value: ");
        put(&line, ROLE_STRONG, "%s", dialog->typed + (length > room ? length - room : 0));
        area_invert(cut_left(&line, 1));
    }
    put_wrapped(area, ROLE_BAD, "%s", dialog->problem.text);
}

static void draw_launch_settings(const struct model *model, struct area *area)
{
    struct report launch = {0};
    struct buffer list = {0};
    if (model->catalog.jobs.count)
        job_launch_settings(&model->catalog, &model->plugin, &launch);
    FOR_EACH (setting, launch.settings)
        buffer_printf(&list, "%s%s=%s", list.size ? ", " : "", setting->name, setting->value);
    struct area rest = *area, lines = cut_top(&rest, 2);
    if (list.size)
        put_wrapped(&lines, ROLE_FAINT, "Given at launch, so only for a new run: %s", list.data);
    cut_top(area, lines.y - area->y);
    buffer_free(&list);
    report_free(&launch);
}

static void draw_replay(const struct scene *scene, struct area *area)
{
    static const struct column columns[] = {{"Onto which job?", 0, 0, LEFT}, {0}};
    const struct model *model = scene->model;
    struct scene latest = *scene;
    struct report standing = {0};
    size_t targets = 0;
    latest.job = model->now;
    history_all_in_force(&model->now, &standing);
    if (standing.settings.count)
        draw_settings(&latest,
                      cut_top(area, (int)LESSER(standing.settings.count, MOST_PREVIEWED) + 1),
                      &standing);
    else
        put_line(area, ROLE_PLAIN, "No change to this job is in force.");
    draw_launch_settings(model, area);
    cut_top(area, 1);
    struct area line = cut_top(area, 1);
    put(&line, ROLE_PLAIN, "To run it again with all of them: ");
    put(&line, ROLE_STRONG, "mpit-replay %s", model->job.id);
    while (standing.settings.count && dialog_target(model, targets))
        targets++;
    if (standing.settings.count && !targets && model->has_jobs)
        put_line(area, ROLE_FAINT, "No other job is running to replay them onto.");
    report_free(&standing);
    if (!targets)
        return;
    cut_top(area, 1);
    for (struct grid grid = grid_begin(cut_top(area, (int)targets + 1), columns, targets,
                                       &scene->ui->dialog.cursor);
         grid_next(&grid);) {
        const struct job *job = dialog_target(model, grid.row);
        struct area cell = grid_cell(&grid);
        put(&cell, ROLE_PLAIN, "%s  %s ranks  %s", text_or(job->id, "?"), text_number(job->ranks).s,
            text_or(job->command, ""));
    }
}

static void draw_told(const struct dialog *dialog, struct area *area)
{
    FOR_EACH (note, dialog->request.told.notes) {
        put_wrapped(area,
                    same(note->kind, "good")      ? ROLE_GOOD
                    : same(note->kind, "warning") ? ROLE_WARNING
                    : same(note->kind, "bad")     ? ROLE_BAD
                                                  : ROLE_PLAIN,
                    "%s", note->text);
    }
}

/* Draws the contents from the top, and leaves what they did not need. */
static void draw_contents(const struct scene *scene, struct area *area)
{
    struct dialog *dialog = &scene->ui->dialog;
    switch (dialog->step) {
    case DIALOG_HELP:
        draw_help(area);
        break;
    case DIALOG_VALUE:
        draw_value(dialog, area);
        break;
    case DIALOG_COMM:
        draw_options(dialog, area, "On which communicator?");
        break;
    case DIALOG_REPLAY:
        draw_replay(scene, area);
        break;
    case DIALOG_CHECKING:
        put_line(area, ROLE_FAINT, "Checking with the job…");
        break;
    case DIALOG_WORKING:
        put_line(area, ROLE_FAINT, "Waiting for the ranks to agree…");
        break;
    case DIALOG_CONFIRM:
        draw_told(dialog, area);
        cut_top(area, 1);
        put_line(area, ROLE_STRONG, "Go ahead? y/n");
        break;
    default:
        draw_told(dialog, area);
    }
}

static void draw_edge(struct area line, uint32_t left, uint32_t right, const char *title)
{
    struct area end = cut_right(&line, 1);
    put_glyphs(&end, ROLE_ACCENT, right, 1);
    put_glyphs(&line, ROLE_ACCENT, left, 1);
    put_glyphs(&line, ROLE_ACCENT, L'─', 1);
    if (title)
        put(&line, ROLE_STRONG, " %s ", title);
    put_glyphs(&line, ROLE_ACCENT, L'─', line.width);
}

void view_dialog(const struct scene *scene, struct area area)
{
    area_on_click(area, (struct click){CLICK_NOTHING, 0});
    int margin = GREATER((area.width - MOST_WIDTH) / 2, 0);
    cut_left(&area, margin);
    cut_right(&area, margin);

    /* A trial on a spare canvas shows how tall the box must be. */
    struct canvas spare = {.utf8 = area.canvas->utf8};
    struct area trial = canvas_begin(&spare, area.width - 4, area.height - 2);
    draw_contents(scene, &trial);
    int height = trial.y + 2;
    canvas_free(&spare);

    cut_top(&area, (area.height - height) / 2);
    struct area box = cut_top(&area, height);
    area_clear(box);
    draw_edge(cut_top(&box, 1), L'╭', L'╮', scene->ui->dialog.title);
    draw_edge(cut_bottom(&box, 1), L'╰', L'╯', NULL);
    for (struct area left = cut_left(&box, 2), right = cut_right(&box, 2); left.height;) {
        struct area end = cut_top(&right, 1);
        put_line(&left, ROLE_ACCENT, "│");
        put_right(&end, ROLE_ACCENT, "│");
    }
    draw_contents(scene, &box);
}
