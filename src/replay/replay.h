/* The steps of mpit-replay around its plan. */
#ifndef MPIT_REPLAY_REPLAY_H
#define MPIT_REPLAY_REPLAY_H

#include "client/job.h"
#include "replay/plan.h"

struct replay_options {
    const char *job, *mpi;
    char **command; /* NULL for the recorded one */
    bool dry_run, strict, trust, json;
};

/* Plans the replay, and prints or runs it. Gives the command's exit status. */
int replay_job(struct replay *replay, const struct replay_options *options);
void replay_print(struct replay *replay, const char *command, const char *directory);
void replay_print_json(struct replay *replay, const char *command, const char *directory);
/* Runs the command, and then says which changes did not come as planned. Gives the job's status. */
int replay_run(struct replay *replay, char **command);

struct replay_escort {
    const char *note; /* for the new run's log */
    /* Called in a child with the struct replay: becomes the launcher, or gives an exit status. */
    int (*become)(void *replay);
    /* Called once the new run has begun, unless it is NULL or the run is over too soon. */
    void (*meet)(struct replay *replay, const struct job_ref *job, const struct report *run);
};

/* The same for another command that gives a job a script. */
int replay_escort(struct replay *replay, char **command, const struct replay_escort *escort);

#endif
