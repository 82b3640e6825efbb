/* A job's changes in order, with the time per call before and after each. */
#ifndef MPIT_CLI_LOG_TIMELINE_H
#define MPIT_CLI_LOG_TIMELINE_H

#include <jansson.h>

#include "core/plugin.h"
#include "core/report.h"
#include "core/sheet.h"

void timeline_describe(struct sheet *sheet, const struct report *job, const struct plugin *plugin);
json_t *timeline_json(const struct report *job);

#endif
