/* The launch line that goes into a job's log. */
#ifndef MPIT_LAUNCH_AS_TYPED_H
#define MPIT_LAUNCH_AS_TYPED_H

#include "model/report.h"

/* Takes a line that is quoted for a shell. A launcher that has replaced the user's command gets
 * that command's name back, and an option that gives a key to a recorded variable is left out.
 * Call it with a rank's environment. */
const char *launch_as_typed(struct report *keep, const char *line);
/* For a rank whose launcher is not among its ancestors: the TCP port that the launcher listens on,
 * and the name of its process. 0 if there is no such launcher. */
int launch_port_of_launcher(const char **name);

#endif
