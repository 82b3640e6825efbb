/* The steps of mpit-replay after planning. */
#ifndef MPIT_CLI_REPLAY_H
#define MPIT_CLI_REPLAY_H

#include "cli/replay-plan.h"

/* Runs the command, and then says which changes did not come as planned. Gives the job's status. */
int replay_run(struct replay *replay, char **command);

#endif
