/* Finding a variable by the name that a user gave. */
#ifndef MPIT_VARS_VARIABLE_H
#define MPIT_VARS_VARIABLE_H

#include "model/report.h"
#include "vars/plugin.h"

/* By its exact name, or NULL. */
const struct variable *variable_find(const struct report *report, const char *name);
/* By any spelling: in any case, as in the environment or without its prefix, by a synonym or by
 * another version's name. It gives the variable under its present name. When there is none, the
 * error says why it was removed, or offers the nearest names. */
const struct variable *variable_resolve(const struct report *report, const struct plugin *plugin,
                                        const char *typed, struct mpit_error *err);
/* The two steps of that: by a name that this version has, and by the plugin's renames. The second
 * leaves `present` NULL for a variable that was removed. */
const struct variable *variable_spelt(const struct report *report, const struct plugin *plugin,
                                      const char *typed);
const struct mpit_rename *variable_renamed(const struct report *report, const struct plugin *plugin,
                                           const char *typed, const struct variable **present);
/* Says that there is no such variable, with any names that are close, spelt as this one is. True if
 * one is only a slip away. */
bool variable_suggest(const struct report *report, const struct plugin *plugin, const char *typed,
                      struct mpit_error *err);
/* The one that picks a collective's algorithm, or NULL. */
const struct variable *variable_for_algorithm(const struct report *report,
                                              const struct plugin *plugin,
                                              enum collective collective);
/* Whether a name reads as FRAMEWORK_COMPONENT_..., of a component that the job is not using. Such a
 * variable is not listed, so its name cannot be checked. */
bool variable_is_of_absent_component(const struct report *report, const char *name);
/* Whether a name matches a glob, ignoring case. */
bool variable_matches(const char *name, const char *pattern);

#endif
