/* The head's way in for commands on other hosts: it keeps the job's contact file. */
#ifndef MPIT_DAEMON_DOOR_H
#define MPIT_DAEMON_DOOR_H

#include "daemon/tree.h"
#include "net/contact.h"

struct door {
    struct tree *tree;
    struct contact contact;
    int64_t next_look, next_renewal;
};

/* Connects the tree if the job spans hosts. Otherwise that waits until a command knocks. */
void door_open(struct door *door, struct tree *tree);
/* Call often. */
void door_tend(struct door *door);
void door_close(struct door *door);

#endif
