/* Asking a running job's head, on this host or another. */
#ifndef MPIT_CLIENT_ASK_H
#define MPIT_CLIENT_ASK_H

#include "model/request.h"

bool daemon_is_there(const char *id);
/* Whether it is on this host, and process ids mean the same to it as to us. */
bool daemon_shares_pids(const char *id);

enum asked { ASK_ANSWERED, ASK_NOT_DELIVERED, ASK_UNANSWERED };

/* Sends the request, and waits at most `seconds` for the reply, but
 * under a second for a daemon that shows no sign of life. `err` says why there is none. */
enum asked daemon_ask(const char *id, const struct request *request, struct report *reply,
                      double seconds, struct mpit_error *err);

/* Has the job carry out a request that changes something, and gives the reply's one `change` row,
 * even without memory. Its outcome is unknown if the daemon took the request and then fell silent.
 */
const struct change *daemon_change(const char *id, const struct request *request,
                                   struct report *reply);
/* Whether such a reply to a dry run says that the change would be tried. */
bool dry_run_passed(const struct report *reply);

#endif
