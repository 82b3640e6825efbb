/* What must also be set for a variable's value to count. */
#ifndef MPIT_VARS_NEEDS_H
#define MPIT_VARS_NEEDS_H

#include "model/report.h"
#include "model/value.h"
#include "vars/plugin.h"

struct needs {
    struct need {
        const struct variable *variable;
        char value[VALUE_ROOM];
        /* Without it the value does nothing; or may be bypassed; or is, in some jobs only. */
        enum { NEED_ALWAYS, NEED_MOSTLY, NEED_SOMETIMES } strength;
    } rows[6];
    size_t count;
};

/* Lists them whether they are met or not; a value that leaves the choice to the library has none.
 * A NULL value stands for any other. The report has the library's variables. */
void needs_of(struct needs *needs, const struct report *report, const struct plugin *plugin,
              const struct variable *variable, const char *value);

/* False for a parameter that the algorithm at this size does not read. `in_force` is from
 * history_in_force(). */
bool needs_algorithm_is_met(const struct report *report, const struct plugin *plugin,
                            const struct report *in_force, const char *name, uint64_t bytes);

#endif
