/* mpit-replay --fix: what the job's findings change in a replay, and what came of that. */
#ifndef MPIT_REPLAY_FIX_H
#define MPIT_REPLAY_FIX_H

#include <jansson.h>
#include <stdio.h>

#include "client/job.h"
#include "replay/plan.h"

/* Gives the job its findings, of which only those that this command can be mended for keep their
 * remedies. Returns the mended command, as remedies_apply() does. The job needs FINDINGS_PARTS. */
char **fix_command(struct report *job, char **command);
/* Keeps the plan from restoring what the mended command changes. It comes after replay_plan(). */
void fix_plan(struct replay *replay, char **command);

/* Whether the fixes give the ranks other CPUs. */
bool fix_binds(const struct replay *replay);

/* The fixes, and the findings that are left. `before` and `after` are the two launch lines. */
void fix_print(const struct report *job, const char *before, const char *after, FILE *stream);
/* Adds `fixes` and `not_fixed`. */
void fix_json(json_t *plan, const struct report *job);
/* Compares the new run, which has ended, with the old one. */
void fix_conclude(struct replay *replay, const struct job_ref *run);

#endif
