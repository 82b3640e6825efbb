/* Which calls are timed. A shape's calls go in batches, in which either all are or none is. */
#ifndef MPIT_BACKEND_BATCHES_H
#define MPIT_BACKEND_BATCHES_H

#include "mpit/backend/rank.h"

#pragma GCC visibility push(hidden)

/* Between two of the shape's calls: settles the time of the batch that has ended, if there was
 * one, and sets `left` and `is_timed` for the next. */
void batch_begin(struct shape *shape);

#pragma GCC visibility pop

#endif
