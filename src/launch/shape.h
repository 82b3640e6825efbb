/* What a launcher's command line tells of the job that it will start. */
#ifndef MPIT_LAUNCH_SHAPE_H
#define MPIT_LAUNCH_SHAPE_H

#include "model/report.h"

/* Or RANKS_NOT_YET_KNOWN. */
int64_t shape_ranks(char **command);
/* How many hosts a job's ranks are on. */
int64_t shape_hosts(const struct report *job);

/* Whether the command runs a past job's program. */
bool shape_has_program(const struct job *job, char **command);
/* Whether it has that job's library, and as many ranks and hosts. `library` is NULL if it cannot be
 * told. Whatever the command leaves open counts as equal if the launcher's options are. */
bool shape_fits(const struct report *job, char **command, const char *library);

#endif
