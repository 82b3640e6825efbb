/* Settings as users write them: NAME=VALUE, in a list or in a file. A value may be in single or
 * double quotes, within which two of that quote stand for one.
 *
 * Each function adds `settings` rows, with name and value as typed, and a note of kind "refused"
 * for whatever is not a setting. */
#ifndef MPIT_SETTINGS_ASSIGNMENTS_H
#define MPIT_SETTINGS_ASSIGNMENTS_H

#include "model/report.h"
#include "util/buffer.h"

/* One setting, whose value is all that follows the '='. */
void assignments_add(struct report *report, const char *word);
/* Settings separated by ';'. */
void assignments_from_list(struct report *report, const char *list);
/* Any file that settings/file.h reads. A row's `previous` is its place, as "PATH:LINE", and a
 * note of kind "skipped" tells of what the file has besides settings. */
void assignments_from_file(struct report *report, const char *path);
/* The file that $MPIT_SETTINGS names, then $MPIT_SET, so that the list wins. A rank reads the
 * file with inspect_settings(), and a command with assignments_from_file(). */
void assignments_from_environment(struct report *report,
                                  void (*from_file)(struct report *, const char *));

/* Adds the report's settings as a list that assignments_from_list() reads back unchanged. */
void assignments_to_list(struct buffer *out, const struct report *report);

/* Whether a name in the environment is a setting of some MPI library. */
bool assignments_name_is_mpi(const char *name);
/* Whether it is another that mpit records and passes on: UCX's, a launcher's, OpenMP's... */
bool assignments_name_is_exported(const char *name);
/* The row of settings/library-names.h that it starts with, or NULL. */
const struct library_prefix *assignments_prefix_of(const char *name);

/* For the readers of files. A later setting of a name replaces the earlier, and moves to the end.
 */
struct setting *assignments_set(struct report *report, const char *name, size_t length,
                                const char *value);
/* Takes a value, plain or quoted, that runs up to one of `ends`, and leaves *at after it. Comments
 * are allowed if `ends` starts with a line break. Gives what is wrong with it, or NULL. */
const char *assignments_take_value(const char **at, const char *ends, struct buffer *value);

#endif
