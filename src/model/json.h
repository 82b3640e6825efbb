/* Rows as JSON: a field has its name from model/rows.h, and what is unknown is null. */
#ifndef MPIT_MODEL_JSON_H
#define MPIT_MODEL_JSON_H

#include <jansson.h>

#include "model/report.h"

json_t *json_text(const char *text);
/* A whole number if it is one. */
json_t *json_figure(double figure);
json_t *json_row(enum table_id table, const void *row);
/* Reads such an object back, as a new row. What it lacks is unknown. */
void json_add_row(struct report *report, enum table_id table, const json_t *object);
json_t *json_rows(const struct report *report, enum table_id table);
/* A number for a numeric variable with one element, and otherwise a string. */
json_t *json_value(const struct variable *variable, const char *value);
/* An object from function name to count, bytes and the rest. */
json_t *json_calls(const struct report *job);
/* A change's row with its `settings`, `landings`, and `call`, the first landing's. */
json_t *json_change(const struct report *job, const struct change *change);
/* The settings that changes have left in force, each with its `comm` (null if job-wide). */
json_t *json_in_force(const struct report *job);
/* For each stack its `ranks`, `frames`, `last_call`, `note` and `time`. */
json_t *json_stacks(const struct report *job);
/* Prints and frees it: indented, or on one line. */
void json_print(json_t *json, bool one_line);

#endif
