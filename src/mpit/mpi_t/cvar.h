/* One control variable through MPI_T, which the caller has opened. Not thread-safe. */
#ifndef MPIT_MPI_T_CVAR_H
#define MPIT_MPI_T_CVAR_H

#include <mpi.h>

#include "util/buffer.h"
#include "vars/plugin.h"

struct cvar_type {
    MPI_Datatype datatype;
    const char *name; /* as in struct variable */
    size_t size;
    enum { CVAR_SIGNED, CVAR_UNSIGNED, CVAR_DOUBLE, CVAR_STRING } kind;
};

struct cvar {
    MPI_T_cvar_handle handle;
    struct cvar_type type;
    int index, count;
    void *storage; /* where a small integer lives in the library; NULL if that is not known */
};

/* False for a datatype that MPI_T has no business using. */
bool cvar_type_of(MPI_Datatype datatype, struct cvar_type *type);

/* MPI_T_cvar_get_info, for the name and type alone. */
bool cvar_identify(int index, char name[NAME_ROOM], struct cvar_type *type);

/* Fails for a variable that is gone, is bound to an object, or is known to crash. */
int cvar_open(struct cvar *cvar, const struct plugin *plugin, int index);
void cvar_close(struct cvar *cvar);
/* Opens a variable by name and keeps it open: a name always gives the same pointer, or NULL. */
struct cvar *cvar_named(const struct plugin *plugin, const char *name);
void cvar_close_named(void);

/* Values are text, in the form that struct variable has. */
int cvar_read(const struct cvar *cvar, struct buffer *value);
/* The same for a buffer in the form that MPI_T takes. It uses only `type` and `count`. */
void cvar_format(const struct cvar *cvar, const void *buffer, struct buffer *value);
int cvar_write(const struct cvar *cvar, const char *value);

/* For a single integer or bool: sets it, even if MPI_T calls it read-only, and gives the old
 * value. cvar_can_exchange() says whether that will work. */
bool cvar_can_exchange(const struct cvar *cvar);
int cvar_exchange(const struct cvar *cvar, int value);

#endif
