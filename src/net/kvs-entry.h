/* What a rank asks of `mpitd --notices`, which uses the hosts' shared folder for it, and the
 * answer. A process that touches a frozen file system cannot be woken, so a rank never does. */
#ifndef MPIT_NET_KVS_ENTRY_H
#define MPIT_NET_KVS_ENTRY_H

#include <stdbool.h>

enum { KVS_ENTRY_ROOM = 48 };

struct kvs_entry {
    enum kvs_entry_action { KVS_ENTRY_POST, KVS_ENTRY_READ, KVS_ENTRY_TAKE_DOWN } action;
    bool done;
    char name[64], text[KVS_ENTRY_ROOM];
};

#endif
