/* Whether a command will start a job like one in the log. */
#ifndef MPIT_TUNE_SHAPE_H
#define MPIT_TUNE_SHAPE_H

#include "model/report.h"

/* How many hosts a job's ranks are on. */
int64_t shape_hosts(const struct report *job);

/* Whether the command runs a past job's program. */
bool shape_has_program(const struct job *job, char **command);
/* Whether it has that job's library, and as many ranks and hosts. `library` is NULL if it cannot be
 * told. Whatever the command leaves open counts as equal if the launcher's options are. */
bool shape_fits(const struct job *job, int64_t job_hosts, char **command, const char *library);

#endif
