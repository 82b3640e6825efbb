/* One performance variable, bound to one object, through MPI_T. Not thread-safe. */
#ifndef MPIT_MPI_T_PVAR_H
#define MPIT_MPI_T_PVAR_H

#include "mpit/mpi_t/cvar.h"

struct pvar_info {
    int index, binding;
    char name[NAME_ROOM];
    struct cvar_type type;
    bool continuous, read_only;
    bool accumulates; /* a counter, aggregate or timer: it has a rate */
    const char *class;
};

struct bound_pvar {
    struct pvar_info info;
    MPI_T_pvar_session session;
    MPI_T_pvar_handle handle;
    int count;
    bool running;
};

const char *pvar_class_name(int class);
/* False for an index that the library has withdrawn. */
bool pvar_describe(int index, struct pvar_info *info);
/* Only for numbers. `object` points to a handle, or is NULL for a variable that has no object. */
int pvar_bind(struct bound_pvar *pvar, MPI_T_pvar_session session, const struct pvar_info *info,
              void *object);
void pvar_unbind(struct bound_pvar *pvar);

/* Gives the sum of the elements, and adds them, joined by ':', to the buffer. */
int pvar_read(const struct bound_pvar *pvar, double *sum, struct buffer *elements);
/* Sets every element. */
int pvar_write(const struct bound_pvar *pvar, double value);
int pvar_set_running(struct bound_pvar *pvar, bool running);
int pvar_reset(const struct bound_pvar *pvar);

#endif
