/* Getting environment variables through a launcher to every rank. */
#ifndef MPIT_LAUNCH_FORWARD_H
#define MPIT_LAUNCH_FORWARD_H

#include "util/command.h"

/* Puts the shim first in LD_PRELOAD, and replaces this process with the command, made to forward
 * that and every MPIT_ variable. Returns only if it cannot, with the status that a shell gives. */
int launcher_exec(char **command, struct mpit_error *err);
/* The same, and says why if it cannot. */
static inline int launcher_become(char **command)
{
    struct mpit_error err;
    int status = launcher_exec(command, &err);
    command_fail("%s", err.text);
    return status;
}

#endif
