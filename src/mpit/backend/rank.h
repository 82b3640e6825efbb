/* What the whole back end knows about the process that it is in. */
#ifndef MPIT_BACKEND_RANK_H
#define MPIT_BACKEND_RANK_H

#include <mpi.h>

#include "mpit/front/front.h"
#include "util/base.h"

#pragma GCC visibility push(hidden)

/* Written while the rank starts and ends; read-only in between. */
extern struct self {
    const struct front *front;
    struct plugin plugin;
    struct page *page;
    int rank, size;
    int thread_level;  /* the highest of any rank, once `channel` exists */
    bool by_sessions;  /* MPI_Session_init came first; then there is no `world` or `channel` */
    bool twins_differ; /* a twin may lack something that its original has; see obstacles.h */
    bool mpi_t_is_open;
    MPI_Group world;
    /* Our own copy of world, for agreements. MPI_COMM_NULL unless every rank has the shim. */
    MPI_Comm channel;
} self;

extern any_function real[CALL_COUNT];
extern const any_function wrappers[CALL_COUNT];

/* A wrapped function of the library, called without going through the front again. */
#define REAL(name) ((__typeof__(&PMPI_##name))real[CALL_##name])
/* The same for one that this mpi.h may be too old to declare. */
#define REAL_MPI4(name) ((__typeof__(&wrap_##name))real[CALL_##name])
/* The same past any other tool, whose figures should be the program's alone. */
#define LIBRARY(name) ((__typeof__(&PMPI_##name))self.front->library[CALL_##name])

/* One line on the rank's standard error. */
PRINTF_LIKE(1, 2) void rank_warn(const char *format, ...);

/* Spreads the handles of any ABI, pointers or small integers, over 2^bits places. */
#define HANDLE_HASH(handle, bits) ((uint32_t)(uintptr_t)(handle)*0x9e3779b1U >> (32 - (bits)))

/* The wrappers that calls.txt marks `own` and `always`. */
int wrap_Init(int *argc, char ***argv);
int wrap_Init_thread(int *argc, char ***argv, int required, int *provided);
int wrap_Finalize(void);
int wrap_Session_init(MPI_Info info, MPI_Errhandler handler, void *session);
int wrap_Session_finalize(void *session);
int wrap_Abort(MPI_Comm comm, int code);
int wrap_T_init_thread(int required, int *provided);
int wrap_T_cvar_handle_alloc(int index, void *object, MPI_T_cvar_handle *handle, int *count);
int wrap_T_cvar_write(MPI_T_cvar_handle handle, const void *value);
int wrap_Win_free(MPI_Win *handle);
int wrap_Type_free(MPI_Datatype *handle);
int wrap_Comm_create_group(MPI_Comm comm, MPI_Group group, int tag, MPI_Comm *made);
int wrap_Intercomm_create(MPI_Comm comm, int leader, MPI_Comm bridge, int remote, int tag,
                          MPI_Comm *made);
int wrap_Comm_create_from_group(MPI_Group group, const char *label, MPI_Info info,
                                MPI_Errhandler handler, MPI_Comm *made);
int wrap_Comm_set_name(MPI_Comm handle, const char *name);
int wrap_Comm_free(MPI_Comm *handle);
int wrap_Comm_disconnect(MPI_Comm *handle);

#pragma GCC visibility pop

#endif
