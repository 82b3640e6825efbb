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

static void open_job(struct dashboard *board, const struct job_ref *job)
{
    model_open(board->model, job);
    ui_reset(&board->ui);
    feed_follow(board->model);
}

static void take_news(struct dashboard *board)
{
    struct model *model = board->model;
    for (struct errand *done; (done = feed_deliver(model)); free(done)) {
        board->under_way -= !done->dry_run;
        dialog_hear(&board->ui.dialog, done);
    }
    size_t jobs = model->jobs.jobs.count; /* the running ones are first */
    if (!model->has_job && jobs && model->job_refs[0].running &&
        (jobs == 1 || !model->job_refs[1].running))
        open_job(board, model->job_refs);
}

static void act(struct dashboard *board)
{
    struct dialog *dialog = &board->ui.dialog;
    if (board->ui.to_open)
        open_job(board, board->ui.to_open);
    if (!dialog->to_send)
        return;
    dialog->to_send = false;
    if (feed_send(errand_copy(&dialog->errand)) == 0) {
        board->under_way += !dialog->errand.dry_run;
    } else {
        dialog_close(dialog);
        board->ui.hint = "cannot start a thread; nothing was changed";
    }
}

static void lay_out(struct dashboard *board)
{
    frame_draw(terminal_begin(&board->canvas), board->model, &board->ui, clock_wall());
}

static void interact(struct dashboard *board, int news)
{
    struct pollfd sources[] = {{news, POLLIN, 0}, {STDIN_FILENO, POLLIN, 0}};
    poll(sources, 1, FIRST_NEWS_MS);
    while (!(sources[1].revents & (POLLHUP | POLLERR | POLLNVAL))) {
        struct click input;
        /* Keys come first, since they are about the frame that the user saw. */
        for (bool by_mouse;
             board->canvas.cells && terminal_read(&board->canvas, &input, &by_mouse);) {
            if (by_mouse)
                ui_click(&board->ui, board->model, input);
            else if (input.value)
                ui_press(&board->ui, board->model, (int)input.value);
            act(board);
            if (board->ui.quit)
                return;
            lay_out(board);
        }
        take_news(board);
        feed_wish(ui_wish(&board->ui, board->model));
        lay_out(board);
        terminal_show(&board->canvas);
        sources[1].revents = 0;
        poll(sources, COUNT_OF(sources), TICK_MS);
    }
}

int screen_run(struct model *model, double interval, struct mpit_error *err)
{
    struct dashboard board = {
        model, .ui = {.view = model->has_job ? VIEW_OVERVIEW : VIEW_JOBS, .interval = interval}};
    int news = feed_start(model, ui_wish(&board.ui, model), err);
    if (news < 0 || terminal_open(err) < 0)
        return -1;
    interact(&board, news);
    terminal_close();
    dialog_close(&board.ui.dialog);
    canvas_free(&board.canvas);
    return board.under_way;
}
