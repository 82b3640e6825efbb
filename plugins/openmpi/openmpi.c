/* Open MPI 4 and 5. */
#include "openmpi/openmpi.h"

#include <dlfcn.h>

static const struct mpit_variable_set untouchable[] = {
    /* Their storage is in libmca_common_ucx, which MPI_Init unloads if MPI_T was opened first. */
    {"*_ucx_verbose", ":5"},
    {"*_ucx_progress_iterations", ":5"},
    {"*_ucx_opal_mem_hooks", ":5"},
    /* Registered with the address of a local variable. */
    {"mpi_ft_verbose", "5:"},
    {0},
};

/* An MPI_T index is an MCA variable's index. This is how the gate, which MPI_T will not write on
 * version 4, is held open for just as long as a twin takes to make. */
static void *storage(int index, const void *handle)
{
    (void)handle;
    int (*get_value)(int, void *, void *, void *) = dlsym(RTLD_DEFAULT, "mca_base_var_get_value");
    void *address = NULL;
    return get_value && get_value(index, &address, NULL, NULL) == 0 ? address : NULL;
}

const struct mpit_plugin mpit_plugin = {
    .abi = MPIT_PLUGIN_ABI,
    .size = sizeof mpit_plugin,
    .library = "Open MPI",
    .version_prefix = "Open MPI",
    .env_prefixes = (const char *const[]){"OMPI_MCA_", NULL},
    .algorithms = openmpi_algorithms,
    .parameters = openmpi_parameters,
    .restrictions = openmpi_restrictions,
    .untouchable = untouchable,
    .twin_info_key = "ompi_comm_coll_preference",
    .twin_info_value = "tuned,^han",
    .close_mpi_t = true,
    .storage = storage,
};
