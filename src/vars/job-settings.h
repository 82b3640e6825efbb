/* The settings that a job was started with, wherever they came from. A job needs PART_VARIABLES,
 * PART_CONTEXT and PART_NOTES. */
#ifndef MPIT_VARS_JOB_SETTINGS_H
#define MPIT_VARS_JOB_SETTINGS_H

#include "model/report.h"
#include "vars/plugin.h"

/* Whether a user or the site gave the variable its value: through the environment, a file or mpit.
 * Not so for a synonym, or for what a launcher sets for its own use. */
bool job_was_given(const struct plugin *plugin, const struct variable *variable);
/* The same, or the library replaced the value that it was given. */
bool job_was_set(const struct plugin *plugin, const struct variable *variable);
/* Whether it is from the site's own file, and so says nothing about another cluster. */
bool job_has_from_site(const struct plugin *plugin, const struct variable *variable);
/* What to set, for such a variable to come out as it did. Libraries rewrite some values, so this is
 * the one in the environment where that is known. NULL if neither will do. */
const char *job_given_value(const struct report *job, const struct plugin *plugin,
                            const struct variable *variable);
/* Adds a `setting` row (name, value) for each such variable, with a NULL value if none will do.
 * value_for_environment() gives a value's name. */
void job_launch_settings(const struct report *job, const struct plugin *plugin, struct report *out);

/* The variable that a name in the environment sets, under its present name, or NULL. */
const struct variable *job_variable_of(const struct report *job, const struct plugin *plugin,
                                       const char *env);
/* The first `environment` row of this name, or NULL. */
const struct env_variable *job_environment_row(const struct report *job, const char *name);
/* Whether the row stands for all ranks, and so its value is the job's. */
static inline bool job_has_throughout(const struct env_variable *row)
{
    return row->value && !row->ranks;
}

#endif
