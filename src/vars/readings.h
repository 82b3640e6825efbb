/* Performance variables as mpit-get and mpit-vars show them. */
#ifndef MPIT_VARS_READINGS_H
#define MPIT_VARS_READINGS_H

#include <jansson.h>

#include "model/report.h"
#include "util/text-table.h"

struct reading_filter {
    const char *object; /* NULL for all */
    int64_t rank;       /* UNKNOWN for the spread over ranks */
};

/* The report has PART_READINGS. A variable with no reading gets one row that says so. */
void readings_as_json(json_t *array, const struct report *report, const struct pvar *pvar,
                      struct reading_filter filter);
void readings_begin_table(struct text_table *table, struct reading_filter filter);
void readings_as_cells(struct text_table *table, const struct report *report,
                       const struct pvar *pvar, struct reading_filter filter);

#endif
