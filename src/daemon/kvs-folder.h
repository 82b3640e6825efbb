/* mpitd --notices: posts and reads a rank's notices in the folder that the hosts share. */
#ifndef MPIT_DAEMON_KVS_FOLDER_H
#define MPIT_DAEMON_KVS_FOLDER_H

/* Answers each struct notice on the socket, until the rank hangs up. */
int notices_serve(int socket);

#endif
