/* The rows that say what each rank waits for. A job has them only while some rank has waited for
 * LONG_WAIT. rows.h has the conventions. */
#ifndef MPIT_MODEL_ROWS_WAITS_H
#define MPIT_MODEL_ROWS_WAITS_H

#include <stdbool.h>
#include <stdint.h>

#include "model/states.h"

#define LONG_WAIT 3.0       /* seconds without progress, from which a rank counts as waiting */
#define SLOWEST_LINK 32768. /* bytes each second: a transfer that takes longer has stopped */
#define DOUBT_STOPPED "a rank has been stopped by a signal or a debugger"

/* One thing that a rank waits for, or what it does instead. A rank's rows are together, and its
 * rows of kind `open` come last. */
struct wait {
    int64_t rank;
    enum wait_kind kind;
    double seconds;   /* since the rank last made progress */
    const char *call; /* that it is in, or polls with */
    bool polling;
    int64_t site; /* of that call, or else of its last one: the id of a wait_site */

    const char *operation; /* that call, or the one that posted the request */
    int64_t posted;        /* the request's site */
    const char *comm;
    int64_t peer, tag;  /* as the program gave them; -1 is "any" */
    int64_t peer_place; /* see struct arrival */
    int64_t bytes;
    int64_t number;    /* of a collective, among all that the communicator has had */
    const char *doubt; /* why the rank may go on with no help from those that it waits for */
};

/* How far some members of a communicator have come. Ranks and places both run on from the first. A
 * member's place is its rank in the communicator; in an intercommunicator, one group's places
 * follow the other's. */
struct arrival {
    const char *comm;
    int64_t size;
    int64_t rank, place, count;
    int64_t number;   /* of the last collective that they have started */
    const char *call; /* which that was */
    int64_t site;
};

struct wait_site {
    int64_t id;
    const char *object, *build_id;
    int64_t offset;
    const char *symbol, *file;
    int64_t line;
};

#endif
