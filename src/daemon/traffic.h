/* The evidence of what carried the bytes of this host's ranks; model/transports.h weighs it.
 * placement.c calls all of these. */
#ifndef MPIT_DAEMON_TRAFFIC_H
#define MPIT_DAEMON_TRAFFIC_H

#include "daemon/host.h"

void traffic_start(const struct host *host);
void traffic_read(struct host *host);
/* `parts` are those that the report has already. */
void traffic_fill_host(struct report *report, struct machine *row, const struct host *host,
                       unsigned parts);

#endif
