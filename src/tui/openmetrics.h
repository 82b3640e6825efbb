/* A job's counters in the OpenMetrics text format, for mpit-top --openmetrics. */
#ifndef MPIT_TUI_OPENMETRICS_H
#define MPIT_TUI_OPENMETRICS_H

#include <stdio.h>

#include "model/report.h"

/* The report has PART_COUNTERS and PART_CHANGES. A figure that is not known is left out. */
void metrics_print(FILE *out, const struct report *job);

#endif
