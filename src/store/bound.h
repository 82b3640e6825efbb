/* The optional bound on a user's logs, which each job's daemon applies as it starts. */
#ifndef MPIT_STORE_BOUND_H
#define MPIT_STORE_BOUND_H

#include <stdbool.h>

#include "util/error.h"

/* Each is INFINITY if it is not set. */
struct bound {
    double bytes, seconds;
};

/* From MPIT_LOGS_MAX_SIZE and MPIT_LOGS_MAX_AGE. One that makes no sense is an error, and is left
 * unset. */
int bound_read(struct bound *bound, struct mpit_error *err);
bool bound_is_set(struct bound bound);
/* Removes the oldest logs of jobs that have ended, unless another job has just done so. */
void bound_apply(struct bound bound);

#endif
