/* What a rank asks of `mpitd --notices`, which uses the hosts' shared folder for it, and the
 * answer. A process that touches a frozen file system cannot be woken, so a rank never does. */
#ifndef MPIT_NET_KVS_ENTRY_H
#define MPIT_NET_KVS_ENTRY_H

#include <stdbool.h>

enum { NOTICE_ROOM = 48 };

struct notice {
    enum notice_action { NOTICE_POST, NOTICE_READ, NOTICE_TAKE_DOWN } action;
    bool done;
    char name[64], text[NOTICE_ROOM];
};

#endif
