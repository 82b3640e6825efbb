/* What mpit-top prints when it is not a dashboard. */
#ifndef MPIT_TUI_PRINT_H
#define MPIT_TUI_PRINT_H

#include "tui/model.h"

enum top_form { TOP_FRAME, TOP_METRICS, TOP_JSON, TOP_JSON_LINES };

/* Gives the exit status. Lines of JSON come every `interval` seconds until the job ends. */
int top_print(struct model *model, enum top_form form, double interval);

#endif
