/* What makes it unsafe to change settings in this job. */
#ifndef MPIT_BACKEND_OBSTACLES_H
#define MPIT_BACKEND_OBSTACLES_H

#include "model/report.h"

/* Given the rank's variables, adds a note for each obstacle that any rank has; mpitd refuses
 * changes by those notes. Collective over the channel, which it may close for good. */
void obstacles_find(struct report *report);

#endif
