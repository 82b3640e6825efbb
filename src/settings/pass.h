/* Getting the settings that mpit-run was given to the job. */
#ifndef MPIT_SETTINGS_PASS_H
#define MPIT_SETTINGS_PASS_H

#include "model/report.h"

/* Checks `asked`, from settings/assignments.h, and says on stderr what is wrong or left out. If
 * nothing is refused, it puts the MPI library's settings in MPIT_SET, for the ranks to make, and
 * the rest in the environment, in time for the launcher and for libraries' constructors. Words of
 * the command may be replaced, by strings of `asked`. Gives an exit status. */
int settings_pass(struct report *asked, char **command);

#endif
