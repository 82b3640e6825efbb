/* The host's RDMA ports are read by a process of their own, so that a driver that is slow, hangs
 * or crashes costs nothing else, and so that their totals outlive a worker. */
#ifndef MPIT_DAEMON_FABRIC_H
#define MPIT_DAEMON_FABRIC_H

#include "daemon/host.h"

/* For the supervisor, before its first worker. The reader ends when they all have. */
void fabric_start(const struct host *host);
/* Adds those of FABRIC_PARTS that are asked for. When the last reading is old, or the job is over,
 * it waits a moment for a new one. */
void fabric_report(const struct host *host, struct report *report, unsigned parts);

#endif
