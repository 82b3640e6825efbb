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
enum audited {
    AUDITED_FINE,
    AUDITED_DEAD,        /* it does nothing, or can be bypassed */
    AUDITED_UNDER_RULES, /* it counts for the calls that a rules file leaves to it */
};
/* The same for one variable of the report, whose other values may be unknown. Unless it is fine,
 * `why` gets a sentence. */
enum audited audit_value(const struct report *report, const struct plugin *plugin,
                         const struct variable *variable, struct mpit_error *why);

struct audited_world {
    const char *owners;   /* as in model/owners.h, or NULL */
    int64_t ranks, hosts; /* the second may be UNKNOWN */
};

/* Adds a "dead" note for each algorithm that was set, and that the library will not use on world,
 * an "unchecked" one if it is not known which component would, and a "harmful" one if it can end
 * the job or change its results. */
void audit_algorithms(struct report *report, const struct plugin *plugin,
                      struct audited_world world);

#endif
