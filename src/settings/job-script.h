/* The MPI settings in a job script, from its text alone. What only running it could tell, such as
 * a value from a variable or a branch, becomes a remark. */
#ifndef MPIT_SETTINGS_JOB_SCRIPT_H
#define MPIT_SETTINGS_JOB_SCRIPT_H

#include "settings/file.h"

/* Takes sh and csh. Adds the settings that each launcher starts with, or if there is none, those
 * that the script leaves in the environment. */
void job_script_read(struct settings_file *file, const char *text);
/* Reads one line of launcher options, as in a tune file, and moves `at` and `line` past it. */
void job_script_read_options(struct settings_file *file, const char **at, size_t *line);

#endif
