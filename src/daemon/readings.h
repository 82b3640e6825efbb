/* Performance variables, at the head: checks a request, asks the hosts, and sums up. */
#ifndef MPIT_DAEMON_READINGS_H
#define MPIT_DAEMON_READINGS_H

#include "daemon/record.h"
#include "model/request.h"

/* One query to all ranks. Start it zeroed. */
struct poll {
    struct pvar_query query;
    bool active, has_gaps;
    struct poll_status status;
};

/* Whether a request is for this file: all but `report`, `undo` and a `set` of control variables. */
bool readings_concern(const struct record *record, const struct request *request);
int readings_plan(struct pvar_query *query, const struct record *record,
                  const struct request *request, struct mpit_error *err);
void readings_ask(struct poll *poll, struct tree *tree, const struct pvar_query *query);
/* Ends the poll, and says so, once all ranks have answered or its time is up. */
bool readings_are_in(struct poll *poll, struct tree *tree);
/* Fills in how a query that did more than read came out. */
void readings_outcome(const struct poll *poll, const struct tree *tree, struct report *reply);

/* Adds one `spreads` row for each variable and object in its `readings`. */
void readings_sum_up(struct report *report);

#endif
