/* Recognising an MPI library that is loaded in this process, without its mpi.h. */
#ifndef MPIT_VARS_LIBRARY_H
#define MPIT_VARS_LIBRARY_H

#include "util/paths.h"

struct library {
    char path[PATH_MAX];
    const char *abi; /* as in plugins/abis.h, or NULL */
    /* MPI_Get_library_version, at the largest size that any ABI allows, and any MPIT_ABI_MARK. */
    char text[8192 + 64];
};

/* Takes the address of the library's PMPI_Get_library_version, which may be called before
 * MPI_Init. */
int library_identify(struct library *library, void *get_library_version);
#define NO_BACK_END "mpit has no back end"
/* Finds lib/mpit/KIND-ABI.so, for the library's ABI. Its error starts with those words. */
int library_module_path(char path[PATH_MAX], const struct library *library, const char *kind,
                        struct mpit_error *err);
/* Opens that file. It names no library of its own, so the library's symbols are made global, which
 * is too great a change for a user's job: the shim has front/modules.h instead. */
void *library_open_module(const struct library *library, const char *kind, struct mpit_error *err);

#endif
