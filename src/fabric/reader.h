/* The host's RDMA ports are read by a process of their own, so that a driver that is slow, hangs
 * or crashes costs nothing else, and so that their totals outlive a worker. */
#ifndef MPIT_FABRIC_READER_H
#define MPIT_FABRIC_READER_H

#include "model/report.h"

/* For the supervisor, before its first worker. The reader ends when they all have. */
void fabric_start(const char *host);
/* Adds those of FABRIC_PARTS that are asked for. When the last reading is old, or the job is over,
 * it waits a moment for a new one. */
void fabric_report(const char *host, bool job_is_over, struct report *report, unsigned parts);

#endif
