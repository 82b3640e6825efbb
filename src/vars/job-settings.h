/* The settings that a job was started with, wherever they came from. */
#ifndef MPIT_VARS_JOB_SETTINGS_H
#define MPIT_VARS_JOB_SETTINGS_H

#include "model/report.h"
#include "vars/plugin.h"

/* Whether a user or the site gave the variable its value: through the environment, a file or mpit.
 * Not so for a synonym, or for what a launcher sets for its own use. */
bool job_was_given(const struct plugin *plugin, const struct variable *variable);
/* Adds a `setting` row (name, value) for each such variable whose value is known. The value is in
 * the form of rows.h; value_for_environment() gives its name. `job` needs PART_VARIABLES. */
void job_launch_settings(const struct report *job, const struct plugin *plugin, struct report *out);

#endif
