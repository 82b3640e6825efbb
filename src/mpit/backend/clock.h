/* The clock by which a rank times its calls: the processor's counter, if that is steady. */
#ifndef MPIT_BACKEND_CLOCK_H
#define MPIT_BACKEND_CLOCK_H

#include "mpit/backend/rank.h"

#pragma GCC visibility push(hidden)

/* Chooses the clock, once there is a page. */
void clock_choose(void);
/* Starts the rank's time. The counter's rate comes from what has passed since clock_choose(). */
void clock_start(void);

static inline int64_t clock_ticks(void)
{
    return page_ticks(&self.page->clock);
}

#pragma GCC visibility pop

#endif
