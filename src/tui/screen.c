#include "tui/screen.h"

#include <poll.h>
#include <unistd.h>

#include "tui/frame.h"
#include "tui/terminal.h"
#include "util/base.h"

enum {
    FIRST_NEWS_MS = 80, /* waited for before the first frame, which is then seldom an empty one */
    TICK_MS = 1100,     /* between frames when there is no news, so that ages stay true */
};

struct dashboard {
    struct model *model;
    struct ui ui;
    struct canvas canvas;
    int under_way;
};

static void open_job(struct dashboard *dashboard, const struct job_ref *job)
{
    model_open(dashboard->model, job);
    ui_reset(&dashboard->ui);
    feed_follow(dashboard->model);
}

static void take_news(struct dashboard *dashboard)
{
    struct model *model = dashboard->model;
    for (struct ui_request *done; (done = feed_deliver(model)); free(done)) {
        dashboard->under_way -= !done->dry_run;
        dialog_hear(&dashboard->ui.dialog, done);
    }
    size_t jobs = model->jobs.jobs.count; /* the running ones are first */
    if (!model->has_job && jobs && model->job_refs[0].running &&
        (jobs == 1 || !model->job_refs[1].running))
        open_job(dashboard, model->job_refs);
}

static void act(struct dashboard *dashboard)
{
    struct dialog *dialog = &dashboard->ui.dialog;
    if (dashboard->ui.to_open)
        open_job(dashboard, dashboard->ui.to_open);
    if (!dialog->to_send)
        return;
    dialog->to_send = false;
    if (feed_send(ui_request_copy(&dialog->request)) == 0) {
        dashboard->under_way += !dialog->request.dry_run;
    } else {
        dialog_close(dialog);
        dashboard->ui.hint = "cannot start a thread; nothing was changed";
    }
}

static void lay_out(struct dashboard *dashboard)
{
    frame_draw(terminal_begin(&dashboard->canvas), dashboard->model, &dashboard->ui, clock_wall());
}

static void interact(struct dashboard *dashboard, int news)
{
    struct pollfd sources[] = {{news, POLLIN, 0}, {STDIN_FILENO, POLLIN, 0}};
    poll(sources, 1, FIRST_NEWS_MS);
    while (!(sources[1].revents & (POLLHUP | POLLERR | POLLNVAL))) {
        struct click input;
        /* Keys come first, since they are about the frame that the user saw. */
        for (bool by_mouse;
             dashboard->canvas.cells && terminal_read(&dashboard->canvas, &input, &by_mouse);) {
            if (by_mouse)
                ui_click(&dashboard->ui, dashboard->model, input);
            else if (input.value)
                ui_press(&dashboard->ui, dashboard->model, (int)input.value);
            act(dashboard);
            if (dashboard->ui.quit)
                return;
            lay_out(dashboard);
        }
        take_news(dashboard);
        feed_wish(ui_wish(&dashboard->ui, dashboard->model));
        lay_out(dashboard);
        terminal_show(&dashboard->canvas);
        sources[1].revents = 0;
        poll(sources, COUNT_OF(sources), TICK_MS);
    }
}

int screen_run(struct model *model, double interval, struct mpit_error *err)
{
    struct dashboard dashboard = {
        model, .ui = {.view = model->has_job ? VIEW_OVERVIEW : VIEW_JOBS, .interval = interval}};
    int news = feed_start(model, ui_wish(&dashboard.ui, model), err);
    if (news < 0 || terminal_open(err) < 0)
        return -1;
    interact(&dashboard, news);
    terminal_close();
    dialog_close(&dashboard.ui.dialog);
    canvas_free(&dashboard.canvas);
    return dashboard.under_way;
}
