/* The names of settings that a script has in places where its reader found none. */
#ifndef MPIT_SETTINGS_MENTIONS_H
#define MPIT_SETTINGS_MENTIONS_H

#include "settings/file.h"

/* Whether the text has a name that can only be an MPI library's setting. */
bool mentions_any(const char *text);
/* Adds a remark for each line that gives such a name a value, and has no setting or remark yet. */
void mentions_remark(struct settings_file *file, const char *text);

#endif
