/* What the user has asked to be done about a job that is stuck. */
#ifndef MPIT_MODEL_STUCK_H
#define MPIT_MODEL_STUCK_H

#include "model/report.h"

#define LONGEST_STUCK_LIMIT 1e7

/* Seconds without progress: 0 for never, and otherwise at least LONG_WAIT. */
struct stuck_limits {
    double save, end;
};

/* From the environment. A bad value is passed over, with a note in `notes` unless that is NULL. */
struct stuck_limits stuck_limits(struct report *notes);

#endif
