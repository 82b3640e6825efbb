/* Finding a variable by the name that a user gave. */
#ifndef MPIT_CORE_VARIABLE_H
#define MPIT_CORE_VARIABLE_H

#include "core/plugin.h"
#include "core/report.h"

/* By its exact name, or NULL. */
const struct variable *variable_find(const struct report *report, const char *name);
/* By any spelling: in any case, and with or without an environment prefix. When there is no such
 * variable, the error offers the nearest names. */
const struct variable *variable_resolve(const struct report *report, const struct plugin *plugin,
                                        const char *typed, struct mpit_error *err);
/* Whether a name matches a glob, ignoring case. */
bool variable_matches(const char *name, const char *pattern);

#endif
