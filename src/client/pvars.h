/* Fresh readings of a job's performance variables. */
#ifndef MPIT_CLIENT_PVARS_H
#define MPIT_CLIENT_PVARS_H

#include "client/job.h"

/* As job_read() with PART_READINGS and PART_COUNTERS, but a running job's ranks are asked first. */
int job_read_pvars(const struct job_ref *job, struct report *report, struct mpit_error *err);

#endif
