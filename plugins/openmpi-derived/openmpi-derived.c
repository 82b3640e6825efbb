/* Any other library with the ABI of Open MPI. It gets launch settings, and nothing is switched. */
#include "openmpi/openmpi.h"

/* Its version says nothing of Open MPI's, so these are those of all versions. */
static const struct mpit_variable_set untouchable[] = {
    {"*_ucx_@(verbose|progress_iterations|opal_mem_hooks)", NULL}, {"mpi_ft_verbose", NULL}, {0}};

const struct mpit_plugin mpit_plugin = {
    .abi = MPIT_PLUGIN_ABI,
    .size = sizeof mpit_plugin,
    .library = "a library with Open MPI's ABI",
    .version_prefix = MPIT_ABI_MARK "openmpi",
    .untouchable = untouchable,
    OPENMPI_FAMILY_FIELDS,
};
