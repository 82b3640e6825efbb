/* Files of hints for MPI-IO, with a name and a value on each line; see plugins/romio/settings/. */
#ifndef MPIT_SETTINGS_HINTS_H
#define MPIT_SETTINGS_HINTS_H

#include "settings/check.h"

/* The name in the environment by which the library finds such a file. */
extern const char hints_variable[];

/* Whether the first line that is no comment has a known hint. */
bool hints_are_in(const char *text);
void hints_check(struct check *check, const struct buffer *bytes);

#endif
