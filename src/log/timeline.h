/* A job's changes in order, with the time per call before and after each. */
#ifndef MPIT_LOG_TIMELINE_H
#define MPIT_LOG_TIMELINE_H

#include <jansson.h>

#include "model/report.h"
#include "util/text-table.h"
#include "vars/plugin.h"

void timeline_describe(struct text_table *table, const struct report *job,
                       const struct plugin *plugin);
json_t *timeline_json(const struct report *job);

#endif
