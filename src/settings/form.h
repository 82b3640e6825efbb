/* Telling which kind of settings file this is. */
#ifndef MPIT_SETTINGS_FORM_H
#define MPIT_SETTINGS_FORM_H

#include "settings/file.h"

/* By its first line, then by its name, and then by what its lines look like. */
enum settings_form settings_form_of(const char *path, const char *text);
/* "YAML", or NULL if it may be a form that mpit reads. */
const char *settings_form_other(const char *path, const char *text);

#endif
