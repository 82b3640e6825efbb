/* The call sites and peers in the ranks' pages, as rows. */
#ifndef MPIT_DAEMON_SITES_H
#define MPIT_DAEMON_SITES_H

#include "daemon/host.h"

/* Adds a row for each function and address that this host's ranks have called from, with no names.
 */
void sites_report(const struct host *host, struct report *report);
/* Adds rows of the bytes that they have sent. */
void peers_report(const struct host *host, struct report *report);

#endif
