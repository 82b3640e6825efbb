#include "tui/terminal.h"

#include <curses.h>
#include <langinfo.h>
#include <signal.h>
#include <stdio.h>
#include <termios.h>
#include <unistd.h>

#include "tui/ui.h"
#include "util/base.h"
#include "util/text-table.h"

/* Each colour reads on light and on dark backgrounds, which stay the user's own. */
static const struct {
    short of_256, of_8;
    attr_t in_colour, without;
} looks[ROLE_COUNT] = {
    [ROLE_PLAIN] = {-1, -1, A_NORMAL, A_NORMAL},
    [ROLE_FAINT] = {244, -1, A_NORMAL, A_NORMAL},
    [ROLE_STRONG] = {-1, -1, A_BOLD, A_BOLD},
    [ROLE_ACCENT] = {32, COLOR_CYAN, A_NORMAL, A_NORMAL},
    [ROLE_HEADING] = {32, COLOR_CYAN, A_BOLD, A_BOLD},
    [ROLE_GOOD] = {34, COLOR_GREEN, A_NORMAL, A_NORMAL},
    [ROLE_WARNING] = {166, COLOR_MAGENTA, A_NORMAL, A_BOLD},
    [ROLE_BAD] = {160, COLOR_RED, A_BOLD, A_BOLD},
};

static const int endings[] = {SIGHUP,  SIGINT,  SIGQUIT, SIGILL,  SIGTRAP, SIGABRT,
                              SIGBUS,  SIGFPE,  SIGUSR1, SIGSEGV, SIGUSR2, SIGPIPE,
                              SIGALRM, SIGTERM, SIGXCPU, SIGXFSZ, SIGSYS,  SIGVTALRM};

static SCREEN *screen;
static bool in_colour;
static struct termios modes_before;
static char farewell[256]; /* what endwin() would send, which a signal handler may not call */

bool terminal_takes_utf8(void)
{
    return same(nl_langinfo(CODESET), "UTF-8");
}

static void restore_and_end(int number)
{
    (void)!write(STDOUT_FILENO, farewell, strlen(farewell));
    tcsetattr(STDIN_FILENO, TCSANOW, &modes_before);
    raise(number);
}

static void prepare_farewell(bool with_mouse)
{
    static const char *const capabilities[] = {"sgr0", "rmkx", "cnorm", "rmcup"};
    text_copy_or_empty(farewell, sizeof farewell, with_mouse ? "\033[?1006;1000l" : "");
    for (size_t i = 0; i < COUNT_OF(capabilities); i++) {
        const char *code = text_or(tigetstr(capabilities[i]), "");
        size_t used = strlen(farewell);
        snprintf(farewell + used, sizeof farewell - used, "%.*s", (int)strcspn(code, "$"), code);
    }
}

static void handle_endings(void (*handler)(int))
{
    for (size_t i = 0; i < COUNT_OF(endings); i++) {
        struct sigaction action = {.sa_handler = handler, .sa_flags = (int)SA_RESETHAND}, before;
        if (sigaction(endings[i], NULL, &before) == 0 && before.sa_handler != SIG_IGN)
            sigaction(endings[i], &action, NULL);
    }
}

int terminal_open(struct mpit_error *err)
{
    tcgetattr(STDIN_FILENO, &modes_before);
    handle_endings(restore_and_end);
    screen = newterm(NULL, stdout, stdin);
    if (!screen || !tigetstr("cup")) {
        terminal_close();
        return FAIL(err, "cannot drive a terminal of type '%s'; --once prints one frame",
                    text_or(getenv("TERM"), ""));
    }
    prepare_farewell(tigetstr("kmous") != NULL);
    cbreak();
    noecho();
    keypad(stdscr, TRUE);
    nodelay(stdscr, TRUE);
    set_escdelay(20);
    curs_set(0);
    mousemask(BUTTON1_PRESSED | BUTTON4_PRESSED | BUTTON5_PRESSED, NULL);
    mouseinterval(0);
    in_colour =
        has_colors() && colour_wanted() && start_color() == OK && use_default_colors() == OK;
    for (int role = 1; in_colour && role < ROLE_COUNT; role++)
        init_pair((short)role, (short)(COLORS >= 256 ? looks[role].of_256 : looks[role].of_8), -1);
    return 0;
}

void terminal_close(void)
{
    if (screen) {
        endwin();
        delscreen(screen);
    }
    screen = NULL;
    handle_endings(SIG_DFL);
}

struct area terminal_begin(struct canvas *canvas)
{
    canvas->utf8 = terminal_takes_utf8();
    return canvas_begin(canvas, COLS, LINES);
}

void terminal_show(const struct canvas *canvas)
{
    for (int y = 0; y < canvas->height; y++) {
        for (int x = 0; x < canvas->width; x++) {
            struct cell cell = canvas->cells[y * canvas->width + x];
            attr_t look = in_colour ? looks[cell.role].in_colour : looks[cell.role].without;
            cchar_t glyph;
            if (!cell.code)
                continue;
            setcchar(&glyph, (wchar_t[]){(wchar_t)cell.code, 0}, cell.inverse ? A_REVERSE : look,
                     (short)(in_colour && !cell.inverse ? cell.role : 0), NULL);
            mvadd_wch(y, x, &glyph);
        }
    }
    refresh();
}

static int press_of(int key)
{
    static const int presses[][2] = {
        {KEY_UP, PRESS_UP},           {KEY_DOWN, PRESS_DOWN},
        {KEY_LEFT, PRESS_LEFT},       {KEY_RIGHT, PRESS_RIGHT},
        {KEY_BTAB, PRESS_LEFT},       {KEY_HOME, PRESS_HOME},
        {KEY_END, PRESS_END},         {KEY_PPAGE, PRESS_PAGE_UP},
        {KEY_NPAGE, PRESS_PAGE_DOWN}, {KEY_ENTER, PRESS_ENTER},
        {'\r', PRESS_ENTER},          {KEY_BACKSPACE, PRESS_ERASE},
        {'\b', PRESS_ERASE},          {KEY_F(1), '?'},
    };
    for (size_t i = 0; i < COUNT_OF(presses); i++) {
        if (presses[i][0] == key)
            return presses[i][1];
    }
    return key < KEY_MIN ? key : 0;
}

/* An escape sequence that curses does not know must not be taken for so many keys. */
static int key_after_escape(void)
{
    int next = getch();
    if (next != '[') {
        if (next != ERR)
            ungetch(next);
        return PRESS_ESCAPE;
    }
    do
        next = getch();
    while (next >= ' ' && next < '@');
    return 0;
}

bool terminal_read(const struct canvas *shown, struct click *input, bool *by_mouse)
{
    MEVENT event;
    int key = getch();
    if (key == ERR)
        return false;
    if (key == PRESS_ESCAPE)
        key = key_after_escape();
    if (key == ('l' & 0x1f))
        clearok(curscr, TRUE);
    *input = (struct click){CLICK_KEY, (size_t)press_of(key)};
    *by_mouse = false;
    if (key != KEY_MOUSE || getmouse(&event) != OK)
        return true;
    *by_mouse = event.bstate & BUTTON1_PRESSED;
    if (*by_mouse)
        *input = canvas_click(shown, event.x, event.y);
    else if (event.bstate & (BUTTON4_PRESSED | BUTTON5_PRESSED))
        input->value = event.bstate & BUTTON4_PRESSED ? PRESS_UP : PRESS_DOWN;
    return true;
}
