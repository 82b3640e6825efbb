/* Turns a request into an order that ranks can carry out blindly, or into the reason why not. */
#ifndef MPIT_DAEMON_PLAN_H
#define MPIT_DAEMON_PLAN_H

#include "daemon/record.h"
#include "model/request.h"

struct plan {
    /* One `change` row with its settings. It has no outcome if the order is to be carried out;
     * its reason then has whatever limits the user should know of. */
    struct report change;
    struct order order;
};

/* `comms` has the communicators as they are now. The caller frees plan->change. */
void plan_make(struct plan *plan, const struct record *record, const struct report *comms,
               const struct request *request);

#endif
