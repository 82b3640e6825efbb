/* A whole frame: title, tabs, verdict, the view and the key bar. */
#ifndef MPIT_TUI_FRAME_H
#define MPIT_TUI_FRAME_H

#include "tui/ui.h"

/* `clock` is the time now, by which the figures' age is told. */
void frame_draw(struct area area, const struct model *model, struct ui *ui, double clock);
/* The overview and the communicators as lines of text, for a model that has read its job. */
void frame_print(struct buffer *out, const struct model *model, int width, bool utf8);

#endif
