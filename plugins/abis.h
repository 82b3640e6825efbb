/* What must be known of an ABI before any plugin is loaded, or where there is none. */
#ifndef MPIT_PLUGINS_ABIS_H
#define MPIT_PLUGINS_ABIS_H

#include <dlfcn.h>
#include <stddef.h>
#include <string.h>

/* The libraries that share an ABI, by the start of their version text and of their file's name. Any
 * other is known by that name, up to the soname's number, as in scripts/find-mpi. */
static const struct {
    const char *text_start, *file_start, *abi;
} abi_families[] __attribute__((unused)) = {
    {"Open MPI", "libmpi.so.40", "openmpi"}, {"MPICH", "libmpi.so.12", "mpich"},
    {"MPICH", "libmpi.so.0", "mpich"},       {"MPICH", "libmpich.so", "mpich"},
    {"MVAPICH", "libmpi.so", "mpich"},       {"Intel(R) MPI", "libmpi.so.12", "mpich"},
};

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
