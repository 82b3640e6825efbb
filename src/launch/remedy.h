/* Editing a launch line by the remedies of findings. */
#ifndef MPIT_LAUNCH_REMEDY_H
#define MPIT_LAUNCH_REMEDY_H

#include "model/report.h"

/* A REMEDY_LAUNCHER named "protocol" keeps the launcher, and has it speak the protocol `value`.
 *
 * Gives the job's `command` with the remedies applied, as words that end with NULL. The caller
 * frees the array, whose new words are the job's text; it is NULL without memory. What the launcher
 * has no option for is done by an `env` in front. Of two remedies for one thing, the first counts.
 * If `applied` is not NULL, it says for each remedy whether it could be. The job's `environment`
 * rows, if it has them, tell which variables must be unset. */
char **remedies_apply(struct report *job, char **command, const struct remedy *remedies,
                      size_t count, bool *applied);
/* "NAME=VALUE", "without NAME", "2 cores for each rank"... */
const char *remedy_label(struct report *text, const struct remedy *remedy);
/* remedies_apply() for the job's own launch line, quoted for a shell. NULL if one cannot be
 * applied. */
const char *remedies_line(struct report *job, const struct remedy *remedies, size_t count);

#endif
