/* Values that have the right type, and that a job would still not survive. */
#ifndef MPIT_VARS_LIMIT_H
#define MPIT_VARS_LIMIT_H

#include "model/report.h"
#include "vars/plugin.h"

/* Checks a value from value_parse() against the plugin's parameters and limits. The report has
 * the library's variables. */
int limit_check(const struct report *report, const struct plugin *plugin,
                const struct variable *variable, const char *value, struct mpit_error *err);
/* Whether one of the `asked` settings, or the environment, lifts the variable's limit. */
bool limit_is_waived(const struct plugin *plugin, const struct variable *variable,
                     const struct report *asked);
/* Fails if this value is not safe for a whole job, whatever its size: as a launch setting, or in
 * one of the library's own files. */
int limit_check_harm(const struct plugin *plugin, const struct variable *variable,
                     const char *value, struct mpit_error *err);
/* The same, and also for a value that is safe only while mpit keeps it from some communicators. */
int limit_check_unguarded(const struct plugin *plugin, const struct variable *variable,
                          const char *value, struct mpit_error *err);
/* The conditions of the plugin's `layouts` for this value of an algorithm. */
unsigned limit_layout(const struct plugin *plugin, const struct variable *variable,
                      const char *value);
/* The plugin's restriction on this value of an algorithm or parameter, or NULL. */
const struct mpit_restriction *
limit_restriction(const struct plugin *plugin, const struct variable *variable, const char *value);
/* Whether all that is wrong is a value that this version no longer has, and warns of by itself. */
bool limit_only_warns(const struct report *report, const struct plugin *plugin,
                      const struct variable *variable, const char *value);

#endif
