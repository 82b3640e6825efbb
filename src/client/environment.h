/* A job's environment and software in words. */
#ifndef MPIT_CLIENT_ENVIRONMENT_H
#define MPIT_CLIENT_ENVIRONMENT_H

#include "model/report.h"
#include "util/text-table.h"

/* False for what the launcher set for its own use. */
bool environment_is_setting(const struct env_variable *row);
/* Adds "rank 3", "ranks 0-2,5" or "5000 ranks: 0,2,4,..."; nothing for a row of all ranks. */
void environment_ranks(struct buffer *out, const struct env_variable *row);
/* Adds the value, or "(not set)". */
void environment_value(struct buffer *out, const struct env_variable *row);
/* Adds the evidence for its verdict, and the name that may have been meant. */
void environment_why(struct buffer *out, const struct env_variable *row);

void describe_environment(struct text_table *table, const struct report *job);
void describe_software(struct text_table *table, const struct report *job);

#endif
