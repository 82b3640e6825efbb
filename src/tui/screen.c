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

static void open_job(struct dashboard *kvs, const struct job_ref *job)
{
    model_open(kvs->model, job);
    ui_reset(&kvs->ui);
    feed_follow(kvs->model);
}

static void take_news(struct dashboard *kvs)
{
    struct model *model = kvs->model;
    for (struct ui_request *done; (done = feed_deliver(model)); free(done)) {
        kvs->under_way -= !done->dry_run;
        dialog_hear(&kvs->ui.dialog, done);
    }
    size_t jobs = model->jobs.jobs.count; /* the running ones are first */
    if (!model->has_job && jobs && model->job_refs[0].running &&
        (jobs == 1 || !model->job_refs[1].running))
        open_job(kvs, model->job_refs);
}

static void act(struct dashboard *kvs)
{
    struct dialog *dialog = &kvs->ui.dialog;
    if (kvs->ui.to_open)
        open_job(kvs, kvs->ui.to_open);
    if (!dialog->to_send)
        return;
    dialog->to_send = false;
    if (feed_send(ui_request_copy(&dialog->request)) == 0) {
        kvs->under_way += !dialog->request.dry_run;
    } else {
        dialog_close(dialog);
        kvs->ui.hint = "cannot start a thread; nothing was changed";
    }
}

static void lay_out(struct dashboard *kvs)
{
    frame_draw(terminal_begin(&kvs->canvas), kvs->model, &kvs->ui, clock_wall());
}

static void interact(struct dashboard *kvs, int news)
{
    struct pollfd sources[] = {{news, POLLIN, 0}, {STDIN_FILENO, POLLIN, 0}};
    poll(sources, 1, FIRST_NEWS_MS);
    while (!(sources[1].revents & (POLLHUP | POLLERR | POLLNVAL))) {
        struct click input;
        /* Keys come first, since they are about the frame that the user saw. */
        for (bool by_mouse; kvs->canvas.cells && terminal_read(&kvs->canvas, &input, &by_mouse);) {
            if (by_mouse)
                ui_click(&kvs->ui, kvs->model, input);
            else if (input.value)
                ui_press(&kvs->ui, kvs->model, (int)input.value);
            act(kvs);
            if (kvs->ui.quit)
                return;
            lay_out(kvs);
        }
        take_news(kvs);
        feed_wish(ui_wish(&kvs->ui, kvs->model));
        lay_out(kvs);
        terminal_show(&kvs->canvas);
        sources[1].revents = 0;
        poll(sources, COUNT_OF(sources), TICK_MS);
    }
}

int screen_run(struct model *model, double interval, struct mpit_error *err)
{
    struct dashboard kvs = {
        model, .ui = {.view = model->has_job ? VIEW_OVERVIEW : VIEW_JOBS, .interval = interval}};
    int news = feed_start(model, ui_wish(&kvs.ui, model), err);
    if (news < 0 || terminal_open(err) < 0)
        return -1;
    interact(&kvs, news);
    terminal_close();
    dialog_close(&kvs.ui.dialog);
    canvas_free(&kvs.canvas);
    return kvs.under_way;
}
