/* Whether the heads on this host answer at all. Threads may call these at once. */
#ifndef MPIT_CLIENT_STATUS_H
#define MPIT_CLIENT_STATUS_H

#include "util/base.h"

/* How long a command waits for a daemon that shows no sign of life. */
#define SILENCE_TIMEOUT (4 * NS_PER_S / 5)

enum daemon_status {
    DAEMON_UNKNOWN, /* it has no status socket: it is starting, elsewhere, gone or of an old mpit */
    DAEMON_SILENT,
    DAEMON_RUNNING,
    DAEMON_ENDED, /* the job has, and the daemon is waiting to finish its log */
};

/* Asks without waiting, so that the waits for many daemons overlap. */
void status_ask(const char *id);
/* Waits until SILENCE_TIMEOUT after the oldest question that this daemon has left unanswered, so
 * only once for as long as it stays silent. */
enum daemon_status status_of_daemon(const char *id);

/* For daemons that cannot be asked like that, and so are waited for one after another: a command
 * that has just waited in vain for one does not wait for any other. */
void status_note_silence(const char *id);
bool status_may_wait_for(const char *id);

#endif
