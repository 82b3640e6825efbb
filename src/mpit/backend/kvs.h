/* An entry key-value store that all hosts of a job can read without any MPI message: the launcher's
 * name service, or where it has none, a shared folder. Each entry has one writer and never changes.
 */
#ifndef MPIT_BACKEND_KVS_H
#define MPIT_BACKEND_KVS_H

#include "net/kvs-entry.h"

/* False if the launcher does not say which job this is. */
bool kvs_open(void);
bool kvs_post(const char *name, const char *text);
/* False if it is not there, or cannot be read just now. */
bool kvs_read(const char *name, char text[KVS_ENTRY_ROOM]);
/* Whether the folder has failed to answer in time. Nothing is posted or read after that. */
bool kvs_is_stalled(void);
/* Lets go of the process that uses the folder. The entries stay. */
void kvs_close(void);
/* Takes down this rank's entries. After MPI_Finalize only those in a folder are left to take. */
void kvs_clear(bool finalized);

#endif
