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
/* The file that $MPIT_SETTINGS names, then $MPIT_SET, so that the list wins. */
void assignments_from_environment(struct report *report);

/* Adds the report's settings as a list that assignments_from_list() reads back unchanged. */
void assignments_to_list(struct buffer *out, const struct report *report);

#endif
