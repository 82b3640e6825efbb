/* A process that is rank 0 of 1, though a launcher started several; see launch/alone.h. */
#ifndef MPIT_BACKEND_ALONE_H
#define MPIT_BACKEND_ALONE_H

#include "model/report.h"

/* Before MPI_Init. */
void alone_prepare(void);
/* After it: whether this is such a process. If the launcher is wrong, its first process says so. */
bool alone_check(void);
/* Fills in what the job's row says of a wrong launcher. */
void alone_describe(struct report *report, struct job *job);

#endif
