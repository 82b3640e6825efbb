/* How far a run had got at each moment, counted in its MPI calls. Polls and waits do not count,
 * since a program makes more of those when it is slower. */
#ifndef MPIT_RELAUNCH_PACE_H
#define MPIT_RELAUNCH_PACE_H

#include "model/report.h"
#include "util/buffer.h"

enum { PACE_KINDS = 16 };

struct look {
    double time; /* since MPI_Init returned */
    double calls, bytes;
    double kinds[PACE_KINDS]; /* the calls again, by a hash of their function */
};

/* Start it zeroed. */
struct pace {
    struct look *rows;
    size_t count;
    struct buffer room;
};

/* From a running job's PART_COUNTERS. True if it has got further. */
bool pace_add_job(struct pace *pace, const struct report *job);
bool pace_add(struct pace *pace, const struct look *look);
void pace_free(struct pace *pace);

/* When it had made this many calls, or NAN if it has not. */
double pace_time_at(const struct pace *pace, double calls);
/* If the latest `seconds` or more were steady work, the call from which to time it; or else 0. */
double pace_steady_from(const struct pace *pace, double seconds);
/* Whether it has worked for this long since that call, and was seen to get on meanwhile. */
bool pace_has_lasted(const struct pace *pace, double from, double seconds);
/* The first's time over the second's, for the calls after `from` that both have made. NAN if there
 * are none, or they were not the same calls. */
double pace_ratio(const struct pace *a, const struct pace *b, double from);

#endif
