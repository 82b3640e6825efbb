/* The dashboard's verdict on a job: that of diagnose/, unless the figures are too old for one. */
#ifndef MPIT_TUI_HEALTH_H
#define MPIT_TUI_HEALTH_H

#include "diagnose/waits.h"
#include "tui/model.h"

#define LATELY 5.0 /* seconds over which a running job's functions are compared */

/* `overdue` is how old a reading may be before it counts as stale. The caller frees the text. */
struct verdict health_verdict(const struct model *model, double clock, double overdue);

#endif
