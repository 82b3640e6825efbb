/* What the parts of mpit-tune share. */
#ifndef MPIT_TUNE_TUNE_H
#define MPIT_TUNE_TUNE_H

#include "client/ask.h"
#include "client/job.h"
#include "tune/race.h"

enum { MOST_SIBLINGS = 64 };

/* Communicators that are tuned as one, such as the rows of a grid: the program gets on faster only
 * if all of them do. They share no rank, and make their calls in step. */
struct group {
    const char *ids[MOST_SIBLINGS];
    size_t count;
    const char *label;
    int64_t ranks;   /* of each */
    double interval; /* between the blocking collectives of each */
};

/* Some calls that are worth tuning, and what came of it. */
struct target {
    struct group group;
    enum collective collective;
    struct sizes sizes;
    double share;    /* of the slowest rank's time */
    double per_call; /* its seconds in one */
    int64_t batch_calls;

    bool raced, applied;
    size_t candidates;
    struct race_result result;
    struct report tried; /* `setting` rows, with a candidate's number as `change` */
    struct report best;  /* the challenger's `setting` rows */
    const char *problem; /* why there is no verdict, or the winner is not in force */
};

struct tuner {
    /* What was asked for. */
    uint64_t named; /* a bit for each collective */
    const char *comm;
    struct sizes sizes;
    bool reductions, dry_run, control, follow;
    double budget;

    struct job_ref ref;
    struct report job; /* as it was at the start, with its variables */
    struct plugin plugin;
    int64_t started, deadline;
    bool job_is_gone;
    struct {
        struct target *rows;
        size_t count;
    } targets;
    struct report told; /* notes for the user, and text that the targets borrow */
};

/* job.c: does what was asked for, prints what came of it, and gives the exit status. */
int tune_job(struct tuner *tuner, const char *job, bool json);

/* trial.c */
/* What is left of the budget; none once interrupted, or the job has gone. */
double tune_seconds_left(const struct tuner *tuner);
/* Returns early if interrupted. */
void tune_pause(double seconds);
/* Fills an empty report. False if the job no longer runs. */
bool tune_read(struct tuner *tuner, struct report *report, unsigned parts);
/* Runs a trial on each of a group's communicators, until all are over. `question` has a `trial` row
 * and the candidates' settings. Adds the first one's costs to `out`, and the batches that all have
 * run, with the slowest one's times. */
int tune_trial(struct tuner *tuner, const struct group *group, struct report *question,
               struct report *out, struct mpit_error *err);

/* find-calls.c: watches the job, and adds the targets that are new, costliest first. False if the
 * job made no blocking collective call meanwhile. */
bool tune_find_targets(struct tuner *tuner, double window);

/* candidates.c: fills in `tried` with the candidates that are safe for the target. Gives how many
 * there are with number 0, which has no settings. */
size_t tune_list_candidates(struct tuner *tuner, struct target *target);

/* target.c: races the candidates for at most so long, and applies a winner. */
void tune_target(struct tuner *tuner, struct target *target, double seconds);

/* print.c */
/* On a terminal, in place of the last such line; NULL clears it. */
void tune_show_progress(const struct tuner *tuner, const struct target *target, const char *doing);
void tune_print(struct tuner *tuner, bool json);

#endif
