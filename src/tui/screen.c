#include "tui/screen.h"

#include <curses.h>
#include <signal.h>
#include <stdlib.h>

#include "core/base.h"
#include "tui/view.h"

enum { MOST_FUNCTIONS = 12 };

static volatile sig_atomic_t ending_signal;
static bool in_colour;

static void note_signal(int number)
{
    ending_signal = number;
}

static attr_t look_of(enum style style)
{
    if (style == STYLE_WARNING)
        return in_colour ? A_NORMAL : A_BOLD;
    return style == STYLE_HEADING ? A_BOLD : A_NORMAL;
}

/* `place` is the first line shown, or with no job the selected candidate. Returns it in bounds. */
static int draw(const struct model *model, int place)
{
    struct sheet sheet = {0};
    bool has_job = model->now.jobs.count > 0;
    int height = LINES - 1, lines = 0;
    if (has_job) {
        view_job(&sheet, model, MOST_FUNCTIONS);
    } else {
        place = GREATER(LESSER(place, (int)model->candidates.jobs.count - 1), 0);
        view_candidates(&sheet, model, (size_t)place);
    }
    enum style style;
    for (size_t at = 0; sheet_next(&sheet, &at, &style);)
        lines++;
    int top = GREATER(LESSER(place, lines - height), 0), row = -top;

    erase();
    size_t at = 0;
    for (const char *line; row < height && (line = sheet_next(&sheet, &at, &style)); row++) {
        attr_set(look_of(style), style == STYLE_WARNING && in_colour, NULL);
        if (row >= 0)
            mvinsstr(row, 0, line); /* unlike addstr, it cuts a long line instead of wrapping */
    }
    attr_set(A_REVERSE, 0, NULL);
    mvhline(height, 0, ' ', COLS);
    mvinsstr(height, 0,
             has_job ? " q quit   up/down scroll" : " q quit   up/down choose   Enter open");
    attr_set(A_NORMAL, 0, NULL);
    refresh();
    sheet_free(&sheet);
    return has_job ? top : place;
}

static int moved(int place, int key)
{
    switch (key) {
    case KEY_UP:
    case 'k':
        return place - 1;
    case KEY_DOWN:
    case 'j':
        return place + 1;
    case KEY_PPAGE:
        return place - (LINES - 2);
    case KEY_NPAGE:
    case ' ':
        return place + (LINES - 2);
    case KEY_HOME:
    case 'g':
        return 0;
    case KEY_END:
    case 'G':
        return INT_MAX / 2;
    default:
        return place;
    }
}

static void interact(struct model *model, int64_t interval)
{
    int64_t refreshed = clock_ns();
    for (int place = 0, key = 0; key != 'q' && !ending_signal;) {
        int64_t wait = model->has_job ? interval : LESSER(interval, NS_PER_S / 4);
        if (clock_ns() - refreshed >= wait) {
            model_refresh(model);
            refreshed = clock_ns();
        }
        place = draw(model, place);
        timeout((int)(GREATER(refreshed + wait - clock_ns(), 0) / NS_PER_MS) + 1);
        key = getch();
        place = moved(place, key);
        if (!model->has_job && (key == '\n' || key == KEY_ENTER)) {
            model_choose(model, (size_t)place);
            refreshed = place = 0;
        }
    }
}

int screen_run(struct model *model, double interval, struct mpit_error *err)
{
    static const int endings[] = {SIGINT, SIGTERM, SIGHUP, SIGQUIT};
    for (size_t i = 0; i < COUNT_OF(endings); i++)
        sigaction(endings[i], &(struct sigaction){.sa_handler = note_signal}, NULL);
    SCREEN *screen = newterm(NULL, stdout, stdin);
    if (!screen)
        return FAIL(err, "cannot drive a terminal of type '%s'; --once prints one frame",
                    text_or(getenv("TERM"), ""));
    cbreak();
    noecho();
    keypad(stdscr, TRUE);
    curs_set(0);
    in_colour =
        has_colors() && colour_wanted() && start_color() == OK && use_default_colors() == OK;
    if (in_colour)
        init_pair(1, COLOR_RED, -1);

    interact(model, (int64_t)(interval * 1e9));
    endwin();
    delscreen(screen);
    if (ending_signal) {
        signal(ending_signal, SIG_DFL);
        raise(ending_signal);
    }
    return 0;
}
