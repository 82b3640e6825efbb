/* Recognising an MPI library that is loaded in this process, without its mpi.h. */
#ifndef MPIT_CORE_LIBRARY_H
#define MPIT_CORE_LIBRARY_H

#include "core/paths.h"

struct library {
    char path[PATH_MAX];
    char text[8192]; /* MPI_Get_library_version, at the largest size that any ABI allows */
};

/* Takes the address of the library's PMPI_Get_library_version, which may be called before
 * MPI_Init. */
int library_identify(struct library *library, void *get_library_version);
/* Opens lib/mpit/KIND-ABI.so, for the library's ABI. The library's symbols become global, as they
 * would be had the program linked it, because such an object names no soname of its own. */
void *library_open_module(const struct library *library, const char *kind, struct mpit_error *err);

#endif
