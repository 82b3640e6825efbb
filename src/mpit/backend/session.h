/* A rank whose first call is MPI_Session_init. It is watched, but never switched: sessions begin
 * and end on each rank by itself, so no call is sure to bring all ranks together. */
#ifndef MPIT_BACKEND_SESSION_H
#define MPIT_BACKEND_SESSION_H

#include "mpit/backend/rank.h"

#if MPI_VERSION >= 4
typedef MPI_Session session_handle;
#else
typedef void *session_handle; /* a library may have sessions, and be served by an older mpi.h */
#endif

void session_opened(const session_handle *session);
/* Before the library closes it. Accepts NULL. */
void session_closes(const session_handle *session);
bool session_any_is_open(void);
/* Such a rank may call MPI_Init too: these come after that, and before MPI_Finalize. */
void session_world_began(void);
void session_world_ends(void);
/* After a call that waited for other ranks: stops holding the daemon's door open for them. */
void session_settle(void);
/* A group of all ranks for the caller to free, or MPI_GROUP_NULL. None is kept, because it would
 * stop its session from being finalized. */
MPI_Group session_world_group(void);

#endif
