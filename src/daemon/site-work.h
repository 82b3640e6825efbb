/* What a site may ask of each job's head: a summary in its drop folder, and a bound on the user's
 * logs. Both are done in threads that the ranks never wait for. */
#ifndef MPIT_DAEMON_SITE_WORK_H
#define MPIT_DAEMON_SITE_WORK_H

#include "daemon/record.h"

struct site_work {
    struct record *record;
    const char *folder;
    struct task *dropping, *pruning;
    double next_drop;
    uint64_t dropped; /* what the last summary knew of the job's end */
};

void site_work_open(struct site_work *work, struct record *record);
/* Starts a new summary if there is news, or if it is time for one. Call often. */
void site_work_update(struct site_work *work);
/* Once the ranks are gone: waits a few seconds at most. */
void site_work_finish(struct site_work *work);

#endif
