/* mpitd --notices: posts and reads a rank's notices in the folder that the hosts share. */
#ifndef MPIT_DAEMON_NOTICES_H
#define MPIT_DAEMON_NOTICES_H

/* Answers each struct notice on the socket, until the rank hangs up. */
int notices_serve(int socket);

#endif
