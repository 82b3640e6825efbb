/* Finding the best of some candidates, and whether it beats number 0, the settings in force.
 *
 * Stages narrow the field to one challenger. That one looks better than it is, for having been
 * picked, so the verdict comes from a final whose timings had no part in the choice. */
#ifndef MPIT_TUNE_RACE_H
#define MPIT_TUNE_RACE_H

#include <signal.h>

#include "model/report.h"
#include "net/page.h"
#include "tune/stats.h"

#define RACE_CONFIDENCE 0.99

/* A stage to be run: each of `entrants` is to have a batch in each of `rounds`. */
struct stage {
    size_t entrants[TRIAL_CANDIDATES], count;
    size_t rounds;
    double seconds; /* to stop after, with however many rounds */
    bool is_final;
};

struct race {
    size_t candidates;
    double handicaps[TRIAL_CANDIDATES]; /* shares of time, that settle near ties in the stages */
    double share;                       /* that the calls have of the program's time */
    double seconds;
    bool launches;      /* a batch is a launch of the program, so there can only be a few */
    bool only_if_ahead; /* there is no final for a challenger that the stages do not favour */
    bool one_final;     /* of launches: a close one is not run again */
    /* Adds `batch` rows, with a number for their round in `trial`, a round's rows together. Gives
     * the time that it took, or less than 0 if no more stages can be run. */
    double (*run)(void *context, const struct stage *stage, struct report *batches);
    void *context;
};

enum race_verdict {
    RACE_UNFINISHED,
    RACE_UNSUITED, /* no candidate can run these calls */
    RACE_NO_DIFFERENCE,
    RACE_SLOWER,
    RACE_NO_PROGRESS, /* the calls took less time, but the program did not get on faster */
    RACE_FASTER,
};

struct race_result {
    enum race_verdict verdict;
    size_t challenger; /* 0 if there was none */
    /* Logarithms of its time over that of number 0: in the calls, and in all. */
    struct estimate in_calls, overall;
};

struct race_result race_run(const struct race *race);

/* After the call, a first SIGINT, SIGTERM or SIGHUP sets the flag. A second ends the process. */
extern volatile sig_atomic_t race_interrupted;
void race_catch_signals(void);

#endif
