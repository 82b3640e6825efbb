/* Finding settings that a library accepts in silence and then ignores. */
#ifndef MPIT_VARS_AUDIT_H
#define MPIT_VARS_AUDIT_H

#include "model/report.h"
#include "vars/plugin.h"

/* Adds a note of kind "misspelt" for each name in this process's environment that has one of the
 * library's prefixes and sets none of the report's variables. */
void audit_environment(struct report *report, const struct plugin *plugin);
/* Adds a note of kind "dead" for each value that another variable keeps from counting. */
void audit_values(struct report *report, const struct plugin *plugin);

#endif
