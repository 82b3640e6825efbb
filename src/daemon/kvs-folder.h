/* mpitd --notices: posts and reads a rank's entries in the folder that the hosts share. */
#ifndef MPIT_DAEMON_KVS_FOLDER_H
#define MPIT_DAEMON_KVS_FOLDER_H

/* Answers each struct kvs_entry on the socket, until the rank hangs up. */
int kvs_folder_serve(int socket);

#endif
