/* Queries about performance variables, as one host puts them to its ranks. A rank answers as it
 * enters an MPI call, so one that is blocked or computing keeps its older readings. */
#ifndef MPIT_DAEMON_POLLS_H
#define MPIT_DAEMON_POLLS_H

#include "daemon/host.h"

/* Counts of ranks. */
struct poll_status {
    int64_t waiting; /* running, and yet to answer */
    int64_t answered, done, refusing;
};

void polls_ask(const struct host *host, const struct pvar_query *query, int64_t expires);
struct poll_status polls_status(const struct host *host, uint32_t number);
void poll_status_add(struct poll_status *sum, const struct poll_status *more);
/* Adds each rank's latest `readings`. */
void polls_report(const struct host *host, struct report *report);

#endif
