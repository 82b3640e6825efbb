/* The model laid out as lines, for the screen or for --once. */
#ifndef MPIT_TUI_VIEW_H
#define MPIT_TUI_VIEW_H

#include "core/sheet.h"
#include "tui/model.h"

void view_job(struct sheet *sheet, const struct model *model, size_t most_functions);
/* While there is no one job to show. */
void view_candidates(struct sheet *sheet, const struct model *model, size_t selected);

#endif
