/* The ways in for commands that depend on the home: the contact file, for those on other hosts, and
 * the control socket's second name. A thread does all that touches the file system. */
#ifndef MPIT_DAEMON_REMOTE_LISTENER_H
#define MPIT_DAEMON_REMOTE_LISTENER_H

#include "daemon/tree.h"
#include "net/contact.h"
#include "util/task.h"

struct remote_listener {
    struct tree *tree;
    struct contact contact;
    struct task *task;
    int64_t next_look, next_renewal;
    bool outdated; /* the file lacks something that `contact` has */
    bool resolved; /* the home's real path is known */
    bool closing, removed;
    int listener; /* under the second name, or -1 */
};

/* Connects the tree if the job spans hosts. Otherwise that waits until a command asks for a port.
 */
void remote_listener_open(struct remote_listener *remote, struct tree *tree);
/* Call often. */
void remote_listener_update(struct remote_listener *remote);
/* Removes the contact file, waiting until `deadline` at most. Call it again until it gives true. */
bool remote_listener_close(struct remote_listener *remote, int64_t deadline);

#endif
