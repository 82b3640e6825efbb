/* What must be known of an ABI before any plugin is loaded, or where there is none. */
#ifndef MPIT_PLUGINS_ABIS_H
#define MPIT_PLUGINS_ABIS_H

#include <dlfcn.h>
#include <stddef.h>
#include <string.h>

/* An ABI is known by the symbols that its mpi.h makes every program need. A library of none of
 * these is known by its file's name, up to the soname's number, as in scripts/find-mpi. */
static inline const char *abi_of(void *library)
{
    int major = 0, minor = 0;
    int (*get_version)(int *, int *) = dlsym(library, "PMPI_Abi_get_version");
    if (get_version && get_version(&major, &minor) == 0 && major > 0)
        return major == 1 ? "standard" : NULL;
    if (dlsym(library, "ompi_mpi_comm_world") && dlsym(library, "ompi_mpi_int") &&
        dlsym(library, "OMPI_C_MPI_COMM_NULL_COPY_FN"))
        return "openmpi";
    if (dlsym(library, "MPIR_Dup_fn") && dlsym(library, "MPI_UNWEIGHTED"))
        return "mpich";
    return NULL;
}

/* The length of a string variable, given its MPI_T index, or `otherwise`. It needs mpi.h first.
 * Open MPI copies a string out whole, whatever count it advertised, and only its own registry has
 * the real length. */
static inline size_t abi_string_length(int index, size_t otherwise)
{
#ifdef OPEN_MPI
    static int (*get_value)(int, char ***, void *, void *);
    char **storage = NULL;
    if (!get_value)
        get_value = dlsym(RTLD_DEFAULT, "mca_base_var_get_value");
    if (get_value && get_value(index, &storage, NULL, NULL) == 0 && storage)
        return *storage ? strlen(*storage) : 0;
#endif
    (void)index;
    return otherwise;
}

#endif
