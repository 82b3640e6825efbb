/* The steps of mpit-replay after planning. */
#ifndef MPIT_REPLAY_REPLAY_H
#define MPIT_REPLAY_REPLAY_H

#include "client/job.h"
#include "replay/plan.h"

/* Runs the command, and then says which changes did not come as planned. Gives the job's status. */
int replay_run(struct replay *replay, char **command);

struct replay_escort {
    const char *note; /* for the new run's log */
    /* In a child: starts the job, and does not return. */
    void (*become)(struct replay *replay, char **command);
    /* Called once the new run has begun, unless it is NULL or the run is over too soon. */
    void (*meet)(struct replay *replay, const struct job_ref *job, const struct report *run);
};

/* The same for another command that gives a job a script. */
int replay_escort(struct replay *replay, char **command, const struct replay_escort *escort);

#endif
