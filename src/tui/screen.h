/* The terminal: draws the view and reads keys. */
#ifndef MPIT_TUI_SCREEN_H
#define MPIT_TUI_SCREEN_H

#include "tui/model.h"

/* Returns when the user quits. The terminal is restored then, and on a signal that ends us. */
int screen_run(struct model *model, double interval, struct mpit_error *err);

#endif
