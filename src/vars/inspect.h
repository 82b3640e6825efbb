/* Asking an MPI library about itself with no job, through a throw-away process: lib/mpit/inspect.
 * Nothing of the library is loaded into the caller, which may be a rank. */
#ifndef MPIT_VARS_INSPECT_H
#define MPIT_VARS_INSPECT_H

#include "model/report.h"
#include "vars/plugin.h"

/* Adds a job row that has only the library's fields, the `variables` and `pvars` as they are
 * before MPI_Init, a note for each variable that crashed, and a `software` row for each source of
 * vars/source.h that it uses. `changes` is NULL, or ends with NULL
 * and changes the environment that the library sees: "NAME=VALUE" sets, "NAME" removes. */
int inspect_library(struct report *report, const char *path, const char *const *changes,
                    struct mpit_error *err);

/* For vars/source.h. Among `words`, which are like `changes`, those that start with this letter are
 * settings to check. */
#define INSPECT_TO_CHECK '?'
int inspect_source(struct report *report, const char *role, const char *path,
                   const char *const *words, struct mpit_error *err);

/* Fills in the report's missing defaults, and corrects the source of values that MPI_Init changed,
 * from a listing of its library with no settings at all. That listing is kept; without `may_run`,
 * nothing is done unless it is there already. */
void inspect_defaults(struct report *report, const struct plugin *plugin, bool may_run);

/* Does what assignments_from_file() does, in that process, so that no rank holds a shell parser.
 * The report must be empty. */
void inspect_settings(struct report *report, const char *path);

#endif
