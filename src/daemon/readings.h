/* Performance variables: asks the ranks, and sums up what they answer. A rank answers as it
 * enters an MPI call, so one that is blocked or computing keeps its older readings. */
#ifndef MPIT_DAEMON_READINGS_H
#define MPIT_DAEMON_READINGS_H

#include "daemon/record.h"

/* One query to all ranks. Start it zeroed. */
struct poll {
    struct pvar_query query;
    bool active;
};

/* Whether a request is for this file: all but `report`, `undo` and a `set` of control variables. */
bool readings_concern(const struct record *record, const struct report *asked);
int readings_plan(struct pvar_query *query, const struct record *record, const struct report *asked,
                  struct mpit_error *err);
void readings_ask(struct poll *poll, const struct host *host, const struct pvar_query *query);
/* Ends the poll, and says so, once all ranks have answered or its time is up. */
bool readings_are_in(struct poll *poll, const struct host *host);
/* Fills in how a query that did more than read came out. */
void readings_outcome(const struct poll *poll, const struct host *host, struct report *reply);

/* Adds each rank's latest `readings`, and for each variable and object one `spreads` row. */
void readings_report(const struct host *host, struct report *report);

#endif
