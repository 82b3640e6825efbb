/* Where the user is, and what keys do to that. Nothing here touches a terminal or a job. */
#ifndef MPIT_TUI_UI_H
#define MPIT_TUI_UI_H

#include "tui/dialog.h"
#include "tui/feed.h"

/* Keys that are not characters. */
enum press {
    PRESS_ENTER = '\n',
    PRESS_ESCAPE = 27,
    PRESS_ERASE = 127,
    PRESS_UP = 256,
    PRESS_DOWN,
    PRESS_LEFT,
    PRESS_RIGHT,
    PRESS_PAGE_UP,
    PRESS_PAGE_DOWN,
    PRESS_HOME,
    PRESS_END,
};

enum view {
    VIEW_OVERVIEW,
    VIEW_RANKS,
    VIEW_WAITS,
    VIEW_CALLS,
    VIEW_COMMS,
    VIEW_VARIABLES,
    VIEW_PVARS,
    VIEW_TIMELINE,
    VIEW_JOBS,
    VIEW_FABRIC,
    VIEW_PEERS,
    VIEW_FINDINGS,
    TAB_COUNT,
    VIEW_SITES = TAB_COUNT, /* which is under Calls */
    VIEW_STACKS,            /* and this under Waits */
    VIEW_COUNT
};

/* The key that opens each tab. */
#define TAB_KEYS "1234567890PF"

static inline enum view tab_of(enum view view)
{
    return view == VIEW_SITES ? VIEW_CALLS : view == VIEW_STACKS ? VIEW_WAITS : view;
}

enum showing { SHOWING_CHANGEABLE, SHOWING_ALL, SHOWING_SET, SHOWING_COUNT };

#define NOTHING_PICKED SIZE_MAX

struct ui {
    enum view view;
    struct cursor cursors[VIEW_COUNT];
    double interval;
    bool paused, searching;
    double at;             /* the time that the user has stepped back to, or 0 */
    enum showing showing;  /* of variables */
    unsigned stacks_asked; /* how many times */
    struct dialog dialog;
    const char *hint; /* why the last key did nothing, or NULL */

    /* Left by drawing, for the next key. */
    size_t picked;    /* the selected row's place in the model's table */
    size_t groups[2]; /* the rows at which the previous and the next category start */

    /* Left by a key, for the caller to act on and clear. */
    bool quit;
    const struct job_ref *to_open;
};

/* The frame must have been drawn since the model or the ui last changed. */
void ui_press(struct ui *ui, const struct model *model, int key);
void ui_click(struct ui *ui, const struct model *model, struct click click);
/* After the model has turned to another job. */
void ui_reset(struct ui *ui);
struct wish ui_wish(const struct ui *ui, const struct model *model);

/* For the dialogs too. Each is false if the key is not one of its own. */
bool cursor_press(struct cursor *cursor, int key);
bool typing_press(char *text, size_t room, int key);

#endif
