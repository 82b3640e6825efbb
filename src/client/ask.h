/* Asking a running job's head, on this host or another. */
#ifndef MPIT_CLIENT_ASK_H
#define MPIT_CLIENT_ASK_H

#include "model/report.h"

bool daemon_is_there(const char *id);
/* Whether it is on this host, and process ids mean the same to it as to us. */
bool daemon_shares_pids(const char *id);

enum asked { ASK_ANSWERED, ASK_NOT_DELIVERED, ASK_UNANSWERED };

/* Sends `question`, which has a `request` row, and waits at most `seconds` for the reply, but
 * under a second for a daemon that shows no sign of life. `err` says why there is none. */
enum asked daemon_ask(const char *id, const struct report *question, struct report *reply,
                      double seconds, struct mpit_error *err);

/* Has the job carry out a `set` or `undo` request. The reply always has one `change` row with an
 * outcome, which is `unknown` if the daemon took the request and then fell silent. */
void daemon_change(const char *id, const struct report *question, struct report *reply);

#endif
