/* Giving a replay the environment that its job had, and saying what it cannot have. */
#ifndef MPIT_REPLAY_ENVIRONMENT_H
#define MPIT_REPLAY_ENVIRONMENT_H

#include "replay/plan.h"

/* Makes this process's recorded variables those of the job, so that the library is then inspected
 * as the new run will find it. `library` is the path of that. */
void replay_restore_environment(struct replay *replay, const char *library);
/* Whether the environment already has the very text that gave one of the library's variables its
 * value in the job, and that text means the same here. */
bool replay_has_restored(const struct replay *replay, const char *name);
/* Sets one variable on every rank of the new run, or with a NULL value unsets it, whatever the job
 * had. Call it after replay_plan(). */
void replay_edit_variable(struct replay *replay, const char *name, const char *value);

/* Adds a remark for each part of the job's context that is not as it was, and that no variable
 * restores: builds, modules and binding. `command` is the user's own, or NULL for the job's. */
void replay_check_context(struct replay *replay, const char *library, char **command);

#endif
