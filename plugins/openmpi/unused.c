/* Opening MPI_T makes version 4 load the components of every framework that is not in use. Those of
 * mtl link to libraries that sleep as they load, for 0.2 s in all, and a job that has started
 * without an mtl can never use one. So the framework is registered first, without its loadable
 * components. */
#include <dlfcn.h>
#include <string.h>
#include <unistd.h>

#include "openmpi/openmpi.h"

enum { REGISTER_ALL = 1, REGISTER_STATIC_ONLY = 2 }; /* opal/mca/base/mca_base_framework.h */

static void *mtl;
static int (*enter)(void *framework, int flags), (*leave)(void *framework);

/* Such a setting does nothing, but the log should still show that it was made. */
static bool has_mtl_setting(void)
{
    static const char prefix[] = "OMPI_MCA_mtl_";
    for (char **entry = environ; entry && *entry; entry++) {
        if (strncmp(*entry, prefix, sizeof prefix - 1) == 0)
            return true;
    }
    return false;
}

bool openmpi_open_without_unused(void (*open_mpi_t)(void))
{
    bool (*is_registered)(void *) = dlsym(RTLD_DEFAULT, "mca_base_framework_is_registered");
    bool before_5 = dlsym(RTLD_DEFAULT, "ompi_rte_base_framework") != NULL;
    mtl = dlsym(RTLD_DEFAULT, "ompi_mtl_base_framework");
    enter = dlsym(RTLD_DEFAULT, "mca_base_framework_register");
    leave = dlsym(RTLD_DEFAULT, "mca_base_framework_close");
    bool sparing = before_5 && is_registered && mtl && enter && leave && !is_registered(mtl) &&
                   !has_mtl_setting() && enter(mtl, REGISTER_ALL | REGISTER_STATIC_ONLY) == 0;
    open_mpi_t();
    if (sparing)
        leave(mtl); /* MPI_T's reference is now the only one */
    return sparing;
}

void openmpi_load_unused(void)
{
    leave(mtl);
    enter(mtl, REGISTER_ALL);
}
