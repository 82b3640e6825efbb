/* The sets of variables that Open MPI shares with the libraries that are built from it. */
#include "openmpi/openmpi.h"

/* They call into libpsm2, which is started only if that transport is chosen. */
const struct mpit_variable_set openmpi_untouchable_pvars[] = {{"mtl_psm2_*", NULL}, {0}};

/* osc/rdma marks them writable but has no function to write with, and reads them from whatever
 * module a window has (ompi/mca/osc/rdma/osc_rdma_component.c). */
const struct mpit_variable_set openmpi_unwritable_pvars[] = {{"osc_rdma_*", NULL}, {0}};
const struct mpit_window_pvars openmpi_window_pvars[] = {{"osc_rdma_*", NULL, "rdma window"}, {0}};

const struct mpit_variable_set openmpi_open_ended[] = {{"*_verbose", NULL}, {0}};

/* What mpirun, or the library itself, puts into a rank's environment. */
const struct mpit_variable_set openmpi_launcher_names[] = {
    {"orte_*", NULL},
    {"ess*", NULL},
    {"pmix*", NULL},
    {"plm*", NULL},
    {"ras*", NULL},
    {"rmaps*", NULL},
    {"oob*", NULL},
    {"routed*", NULL},
    {"hwloc_*", NULL},
    {"shmem_RUNTIME_QUERY_hint", NULL},
    {"initial_wdir", NULL},
    {"cpu_type", NULL},
    {"cpu_model", NULL},
    {"num_procs", NULL},
    {"num_nodes", NULL},
    {"mpi_oversubscribe", NULL},
    {"mca_base_*", NULL},
    {"PREFIXES", NULL},
    {"mpi_initial_errhandler", NULL},
    {0},
};

const struct mpit_variable_set openmpi_read_outside_ranks[] = {
    {"@(orte|ess|plm|ras|rmaps|odls|oob|routed|iof|rtc)?(_*)", NULL},
    {"hwloc_base_@(bind*|cpu_*|slot_list|report_bindings|use_hwthreads_as_cpus)", NULL},
    {"mca_base_env_list*", NULL},
    {0},
};

/* These come into being only in MPI_Init, or are OpenSHMEM's. */
const struct mpit_variable_set openmpi_unlisted[] = {
    {"OMPI_MCA_@(spml|scoll|sshmem|memheap|atomic|oshmem)?(_*)", NULL},
    {"OMPI_MCA_@(opal_event_include|ompi_timing)", NULL},
    {"OMPI_MCA_btl_tcp_@(bandwidth|latency)_*", NULL},
    {"OMPI_MCA_@(@(opal|ompi)_cr_*|ft_cr_enabled|snapc_base_*|vprotocol)", ":5"},
    {0},
};
