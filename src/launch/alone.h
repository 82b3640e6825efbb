/* A process that a launcher started as one of several, but that MPI makes rank 0 of 1. Either the
 * launcher does not suit the library, or it is used on purpose to run many serial programs. */
#ifndef MPIT_LAUNCH_ALONE_H
#define MPIT_LAUNCH_ALONE_H

#include "launch/launcher.h"
#include "util/text.h"

struct launch_task {
    const struct launcher *launcher; /* NULL unless one started several processes */
    int number, count;
};

/* Call it before MPI_Init, which may set such variables itself. */
struct launch_task launch_task_of_process(const char *library);
/* For a process that has turned out to be alone: whether it was meant to be one rank of many. That
 * is so if the launcher's processes all run one command, in one folder and on one input. */
bool launch_task_was_meant_as_rank(const struct launch_task *task);
/* "Hydra's launcher", as the one that this library cannot talk to. The family may be NULL. */
struct phrase launcher_phrase(const char *family, const char *library);

#endif
