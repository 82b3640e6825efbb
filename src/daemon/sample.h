/* Time in MPI is sampled, because reading a clock in every call would cost more than all else. */
#ifndef MPIT_DAEMON_SAMPLE_H
#define MPIT_DAEMON_SAMPLE_H

#include "daemon/host.h"

/* Credits the time since the last sample to the call that each rank is in now. */
void sample_ranks(struct host *host, int64_t now, int64_t elapsed);
/* The time until the next sample. It varies, so as not to keep step with a periodic program. */
int64_t sample_interval(const struct host *host, bool watched);

#endif
