/* What mpit-tune --relaunch found, kept in $MPIT_HOME/tuned for mpit-run --tuned. mpit-log(5)
 * describes the files. */
#ifndef MPIT_TUNE_LAUNCH_WINNERS_H
#define MPIT_TUNE_LAUNCH_WINNERS_H

#include "model/report.h"

/* Replaces any earlier ones for this job's program, library and size. */
int launch_winners_keep(const struct report *job, const struct report *winners,
                        struct mpit_error *err);
/* The command with the newest winners that fit it, which it tells of; or NULL. `library` is as for
 * shape_fits(). The result lasts as long as the process. */
char **launch_winners_apply(char **command, const char *library);

#endif
