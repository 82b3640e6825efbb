/* $MPIT_HOME/running/ID: how a command on another host reaches a running job's head. It holds the
 * commands' secret key, so it is its owner's alone, and no other such file is believed.
 *
 * A job on one host opens no port until a command asks for one, by adding to the file. */
#ifndef MPIT_NET_CONTACT_H
#define MPIT_NET_CONTACT_H

#include "net/overlay.h"

struct contact {
    char host[256];
    struct endpoint endpoint; /* with no port while the head is not listening */
    struct keys keys;
    char problem[512]; /* why it cannot listen */
    bool port_wanted;
};

#define CONTACT_RENEWAL 5.0   /* seconds between the head's signs of life */
#define CONTACT_LIFETIME 30.0 /* after the last of them */

int contact_write(const char *id, const struct contact *contact, struct mpit_error *err);
/* False if there is none, or if its head has given no sign of life for CONTACT_LIFETIME. */
bool contact_read(const char *id, struct contact *contact);
void contact_renew(const char *id);
void contact_remove(const char *id);

/* The rest is for commands, and never waits for a file system that has stopped taking writes. */
void contact_ask_for_port(const char *id);
/* Removes a file that a killed head left. */
void contact_discard(const char *id);
/* Adds each file's id, with a NUL after it, and removes files that were left long ago. */
void contact_list(struct buffer *ids);

#endif
