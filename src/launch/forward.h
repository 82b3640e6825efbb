/* Getting environment variables through a launcher to every rank. */
#ifndef MPIT_LAUNCH_FORWARD_H
#define MPIT_LAUNCH_FORWARD_H

#include "launch/edit.h"

/* Adds a name to $MPIT_FORWARD, the list of further variables that must reach every rank. */
void launcher_forward(const char *name);

/* Puts the shim first in LD_PRELOAD, and replaces this process with the command, made to forward
 * that, those, and every MPIT_ variable. If it cannot, it says why and returns the status that a
 * shell gives. `read_setting` is for launchers that take settings of their own from files. */
int launcher_become(char **command, setting_reader *read_setting);

#endif
