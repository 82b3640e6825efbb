#include "tui/frame.h"

#include <math.h>

#include "client/describe.h"
#include "tui/views.h"
#include "util/base.h"

#define STALE_AFTER 2.5 /* seconds beyond the interval */

enum { PRINTED_HEIGHT = 1000 };

/* In a list of keys each is "KEY what it does", and '|' parts them. */
static const struct {
    const char *name;
    void (*draw)(const struct scene *scene, struct area area);
    const char *keys;
} views[VIEW_COUNT] = {
    {"Overview", view_overview, "Tab view|F findings|p pause|[ earlier|] later|u undo|R replay"},
    {"Ranks", view_ranks, "Tab view|/ search|s sort|r reverse|p pause"},
    {"Waits", view_waits, "Tab view|Enter stacks|p pause"},
    {"Calls", view_calls, "Tab view|Enter all sites|/ search|s sort|r reverse|[ earlier|] later"},
    {"Comms", view_comms, "Tab view|/ search|s sort|r reverse|p pause"},
    {"Vars", view_variables, "Enter edit|/ search|f filter|c category|u undo|s sort"},
    {"Pvars", view_pvars, "Enter start/stop|/ search|p pause"},
    {"Timeline", view_timeline, "[ earlier|] later|Enter go to change|u undo|R replay"},
    {"Jobs", view_jobs, "Enter open|/ search"},
    {"Fabric", view_fabric, "Tab view|/ search|s sort|r reverse|p pause"},
    {"Peers", view_peers, "Tab view|/ search|s sort|r reverse|p pause"},
    {"Findings", view_findings, "Tab view|j down|k up|p pause"},
    {"Sites", view_sites, "Enter functions|/ search|s sort|r reverse|p pause"},
    {"Stacks", view_stacks, "Enter read again|Esc waits|j down|k up"},
};

struct area cut_pane(struct area *area, int height)
{
    height = LESSER(height, area->height - 3);
    return cut_bottom(area, height < 3 || area->height < 10 ? 0 : height);
}

const char *why_empty(const struct scene *scene, unsigned part, const char *if_none)
{
    if (report_lacks(&scene->job, part))
        return "Unknown: the release that ran this job did not record this.";
    if (scene->model->parts & part)
        return if_none;
    return scene->ui->paused ? "Press p to go on, and this will be read." : "Reading…";
}

static struct scene scene_of(const struct model *model, struct ui *ui, double clock)
{
    const struct trace *trace = &model->trace;
    struct scene scene = {model, ui, &ui->cursors[ui->view], clock, .job = model->now};
    scene.to = trace_at(trace, ui->at > 0 ? ui->at : INFINITY);
    if (!scene.to)
        return scene;
    scene.in_past = ui->at > 0;
    scene.from = trace->rows;
    if (scene.in_past || model_is_live(model)) /* a second at least, to even out turns */
        scene.from = trace_at(trace, scene.to->time - 0.9);
    while (scene.in_past && scene.job.changes.count &&
           scene.job.changes.rows[scene.job.changes.count - 1].time >= scene.to->time)
        scene.job.changes.count--;
    return scene;
}

static void draw_title(const struct scene *scene, struct area line)
{
    const struct job *job = model_job(scene->model);
    if (!job) {
        put(&line, ROLE_STRONG, "mpit-top");
        return;
    }
    bool live = model_is_live(scene->model);
    double seconds = live ? scene->clock - job->started : job_seconds(job);
    if (scene->in_past)
        put_right(&line, ROLE_WARNING, " at %s", text_duration(scene->to->time - job->started).s);
    else if (scene->ui->paused)
        put_right(&line, ROLE_WARNING, " paused: %s old",
                  text_duration(fmax(scene->clock - job->updated, 0)).s);
    put(&line, ROLE_STRONG, "job %s  ", text_or(job->id, "?"));
    put(&line,
        live                         ? ROLE_GOOD
        : job->state == JOB_FINISHED ? ROLE_ACCENT
                                     : ROLE_BAD,
        "%s", text_or(job_state_word(job->state), "?"));
    put(&line, ROLE_PLAIN, "  %s  %s rank%s  %s  ", text_duration(seconds).s, describe_size(job).s,
        job->ranks == 1 ? "" : "s", describe_library(job).s);
    put(&line, ROLE_FAINT, "%s", text_or(job->command, ""));
}

static void draw_tabs(const struct scene *scene, struct area line)
{
    enum { ALL_NAMED = 89 };
    int width = line.width, named = scene->ui->view == VIEW_FINDINGS ? ALL_NAMED : 80;
    const char *margin = width >= 127 ? " " : "", *gap = width >= 103 || width < named ? " " : "";
    for (enum view view = 0; view < TAB_COUNT; view++) {
        if (view == VIEW_FINDINGS && width >= named && width < ALL_NAMED)
            continue; /* the key bar has it */
        char key = TAB_KEYS[view];
        const char *name = views[view].name + (!*gap && key == *views[view].name);
        bool open = view == tab_of(scene->ui->view), usable = scene->model->has_job || open;
        struct area tab = line;
        put(&line, usable ? ROLE_ACCENT : ROLE_FAINT, "%s%c", margin, key);
        if (open || width >= named)
            put(&line, usable ? ROLE_PLAIN : ROLE_FAINT, "%s%s%s", gap, name, margin);
        tab.width -= line.width;
        area_on_click(tab, (struct click){CLICK_KEY, (size_t)key});
        if (open)
            area_invert(tab);
        cut_left(&line, 1);
    }
}

static void draw_verdict(const struct scene *scene, struct area *area, int most_lines)
{
    static const enum role roles[] = {[HEALTH_UNCLEAR] = ROLE_PLAIN,
                                      [HEALTH_GOOD] = ROLE_GOOD,
                                      [HEALTH_FINISHED] = ROLE_ACCENT,
                                      [HEALTH_DOUBTFUL] = ROLE_WARNING,
                                      [HEALTH_BAD] = ROLE_BAD};
    const struct job *job = model_job(scene->model);
    double clock = scene->ui->paused ? job->updated : scene->clock;
    struct verdict verdict = health_verdict(scene->model, clock, scene->ui->interval + STALE_AFTER);
    struct area rest = *area, lines = cut_top(&rest, most_lines), line = lines;
    put(&line, roles[verdict.health], "● %s", verdict.word);
    put(&line, ROLE_PLAIN, ": ");
    put_wrapped(&line, ROLE_PLAIN, "%s", buffer_text(&verdict.text));
    cut_top(area, GREATER(lines.height - line.height, 1));
    buffer_free(&verdict.text);
}

static void draw_keys(struct area *line, const char *keys)
{
    for (const char *at = keys; *at;) {
        int length = (int)strcspn(at, "|"), key = (int)strcspn(at, " ");
        struct area button = *line;
        if (length > line->width)
            return;
        put(line, ROLE_ACCENT, "%.*s", key, at);
        put(line, ROLE_PLAIN, "%.*s", length - key, at + key);
        button.width -= line->width;
        area_on_click(button, (struct click){CLICK_KEY, key == 1                  ? (size_t)*at
                                                        : starts_with(at, "Tab")  ? '\t'
                                                        : starts_with(at, "Esc ") ? PRESS_ESCAPE
                                                                                  : PRESS_ENTER});
        cut_left(line, 2);
        at += length + (at[length] == '|');
    }
}

static const char *dialog_keys(const struct scene *scene)
{
    switch (scene->ui->dialog.step) {
    case DIALOG_CONFIRM:
        return "y yes, do it|n no";
    case DIALOG_WORKING:
        return "Esc go on watching meanwhile";
    case DIALOG_CHECKING:
        return "Esc cancel";
    case DIALOG_HELP:
    case DIALOG_VERDICT:
        return dialog_can_undo(&scene->ui->dialog, scene->model) ? "Enter close|u undo"
                                                                 : "Enter close";
    default:
        return "Enter next|Esc cancel";
    }
}

static void draw_key_bar(const struct scene *scene, struct area line)
{
    const struct ui *ui = scene->ui;
    if (ui->dialog.step != DIALOG_CLOSED) {
        draw_keys(&line, dialog_keys(scene));
    } else if (ui->hint) {
        put(&line, ROLE_WARNING, "%s", ui->hint);
    } else if (ui->searching) {
        put(&line, ROLE_STRONG, "/%s", scene->cursor->search);
        area_invert(cut_left(&line, 1));
        cut_left(&line, 2);
        draw_keys(&line, "Enter keep|Esc clear");
    } else {
        draw_keys(&line, "q quit|? help");
        if (*scene->cursor->search)
            put(&line, ROLE_WARNING, "/%s  ", scene->cursor->search);
        if (*scene->cursor->search || scene->in_past)
            draw_keys(&line, *scene->cursor->search ? "Esc clear" : "Esc latest");
        draw_keys(&line, views[ui->view].keys);
        if (model_is_live(scene->model) && line.width >= 14)
            put_right(&line, ROLE_FAINT, "every %s", text_duration(ui->interval).s);
    }
}

void frame_draw(struct area area, const struct model *model, struct ui *ui, double clock)
{
    struct scene scene = scene_of(model, ui, clock);
    ui->picked = NOTHING_PICKED;
    draw_title(&scene, cut_top(&area, 1));
    struct area key_bar = cut_bottom(&area, 1), whole = area;
    draw_tabs(&scene, cut_top(&area, 1));
    if (model_job(model) && ui->view != VIEW_JOBS)
        draw_verdict(&scene, &area, ui->view == VIEW_OVERVIEW || ui->view == VIEW_WAITS ? 3 : 1);
    cut_top(&area, area.height > 12);
    if (model_job(model) || ui->view == VIEW_JOBS)
        views[ui->view].draw(&scene, area);
    else if (*model->problem.text)
        put_wrapped(&area, ROLE_BAD, "%s", model->problem.text);
    else
        put_line(&area, ROLE_FAINT, "Reading job %s…", model->job.id);
    if (ui->dialog.step != DIALOG_CLOSED)
        view_dialog(&scene, whole);
    draw_key_bar(&scene, key_bar);
}

void frame_print(struct buffer *out, const struct model *model, int width, bool utf8)
{
    struct ui ui = {0};
    struct canvas canvas = {.utf8 = utf8};
    struct area area = canvas_begin(&canvas, width, PRINTED_HEIGHT);
    struct scene scene = scene_of(model, &ui, clock_wall());
    scene.printed = true;
    draw_title(&scene, cut_top(&area, 1));
    draw_verdict(&scene, &area, 5);
    cut_top(&area, 1);
    if (scene.job.findings.count)
        draw_findings(&scene, &area);
    view_overview(&scene, area);

    struct buffer row = {0};
    for (int y = 0, blanks = 0; y < canvas.height; y++, row.size = 0) {
        canvas_row_text(&canvas, y, &row);
        if (row.size)
            buffer_printf(out, "%s%s\n", blanks ? "\n" : "", row.data);
        blanks = !row.size;
    }
    buffer_free(&row);
    canvas_free(&canvas);
}
