/* Whether the part that read an environment variable did any work. */
#ifndef MPIT_VARS_ENV_VERDICT_H
#define MPIT_VARS_ENV_VERDICT_H

#include "model/report.h"
#include "vars/plugin.h"

/* Settles `use` and `why` in the `environment` rows of `job`, which so far say what the ranks saw;
 * see daemon/context.h. `work` has the job's ranks, calls and transports, and `library` its row
 * and its variables. */
void env_verdicts(struct report *job, const struct report *work, const struct report *library,
                  const struct plugin *plugin);

#endif
