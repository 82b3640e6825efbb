/* What differs between two jobs, as text and as JSON. */
#ifndef MPIT_LOG_CAUSES_PRINT_H
#define MPIT_LOG_CAUSES_PRINT_H

#include <jansson.h>

#include "log/causes.h"
#include "util/text-table.h"

/* A table for each kind from `first` to `last` that has any. Gives how many rows there were. */
size_t causes_describe(struct text_table *table, const struct causes *causes, enum cause_kind first,
                       enum cause_kind last);
void causes_describe_not_compared(struct text_table *table, const struct causes *causes);
/* Adds the keys causes, environment and not_compared. */
void causes_json(json_t *object, const struct causes *causes);

#endif
