/* The dashboard's loop: news and keys in, frames out. */
#ifndef MPIT_TUI_SCREEN_H
#define MPIT_TUI_SCREEN_H

#include "tui/model.h"

/* With no job in the model it lists them, and opens one as soon as it is the only one running.
 * Returns when the user quits: 0, or how many changes were still under way, or -1. */
int screen_run(struct model *model, double interval, struct mpit_error *err);

#endif
