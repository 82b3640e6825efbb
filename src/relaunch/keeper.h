/* Starts a watched launch under a process of its own, the keeper, which sees to it that none of the
 * launch's processes is left: when the launch ends, when it is told to, and when its parent dies.
 */
#ifndef MPIT_RELAUNCH_KEEPER_H
#define MPIT_RELAUNCH_KEEPER_H

#include <stdint.h>
#include <sys/types.h>

#include "util/error.h"

struct keeper {
    char **command;
    int input, output;
    pid_t pid, parent;
    struct launch_end {
        _Atomic int64_t time; /* clock_ns(), or 0 while the command runs */
        int status;           /* as a shell gives it */
    } * end;
};

int keeper_start(struct keeper *keeper, struct mpit_error *err);
/* Ends the command if it still runs, and waits until all of its processes on this host are gone. */
void keeper_finish(struct keeper *keeper);

#endif
