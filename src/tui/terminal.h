/* The terminal: shows a canvas and reads keys. Nothing else in the dashboard knows curses. */
#ifndef MPIT_TUI_TERMINAL_H
#define MPIT_TUI_TERMINAL_H

#include "tui/canvas.h"

/* Whether the locale says that it takes UTF-8. */
bool terminal_takes_utf8(void);

/* From now on, any signal that ends the process first puts the terminal back as it was. */
int terminal_open(struct mpit_error *err);
void terminal_close(void);
/* Blanks the canvas at the terminal's present size. */
struct area terminal_begin(struct canvas *canvas);
void terminal_show(const struct canvas *canvas);
/* The next key or click, without waiting. False if there is none. */
bool terminal_read(const struct canvas *shown, struct click *input, bool *by_mouse);

#endif
