/* Performance variables, as users ask for them. */
#ifndef MPIT_VARS_PVAR_H
#define MPIT_VARS_PVAR_H

#include "model/report.h"
#include "vars/plugin.h"

/* Whether $MPIT_PVARS asks for them all to be started, and sampled into the log. */
bool pvars_wanted(void);

/* In any case. The error offers the nearest name, or says why the library has none. */
const struct pvar *pvar_resolve(const struct report *report, const struct plugin *plugin,
                                const char *typed, struct mpit_error *err);

#endif
