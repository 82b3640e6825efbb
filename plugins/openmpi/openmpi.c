/* Open MPI 4 and 5. */
#include "openmpi/openmpi.h"

static const struct mpit_variable_set untouchable[] = {
    /* Their storage is in libmca_common_ucx, which MPI_Init unloads if MPI_T was opened first. */
    {"*_ucx_verbose", ":5"},
    {"*_ucx_progress_iterations", ":5"},
    {"*_ucx_opal_mem_hooks", ":5"},
    /* Registered with the address of a local variable. */
    {"mpi_ft_verbose", "5:"},
    {0},
};

/* They call into libpsm2, which is started only if that transport is chosen. */
static const struct mpit_variable_set untouchable_pvars[] = {{"mtl_psm2_*", NULL}, {0}};

/* Level 2 keeps the messages inside collectives out of the program's counts. */
static const struct mpit_setting for_pvars[] = {
    {"pml_monitoring_enable", NULL, "2"}, {"pml", NULL, ",monitoring"}, {0}};

/* osc/rdma marks them writable but has no function to write with, and reads them from whatever
 * module a window has (ompi/mca/osc/rdma/osc_rdma_component.c). */
static const struct mpit_variable_set unwritable_pvars[] = {{"osc_rdma_*", NULL}, {0}};
static const struct mpit_window_pvars window_pvars[] = {{"osc_rdma_*", NULL, "rdma window"}, {0}};

static const struct mpit_variable_set open_ended[] = {{"*_verbose", NULL}, {0}};

/* What mpirun, or the library itself, puts into a rank's environment. */
static const struct mpit_variable_set launcher_names[] = {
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

static const struct mpit_variable_set read_outside_ranks[] = {
    {"@(orte|ess|plm|ras|rmaps|odls|oob|routed|iof|rtc)?(_*)", NULL},
    {"hwloc_base_@(bind*|cpu_*|slot_list|report_bindings|use_hwthreads_as_cpus)", NULL},
    {"mca_base_env_list*", NULL},
    {0},
};

static const struct mpit_component_folder component_folders[] = {
    {"libopen-pal.so", "openmpi"},
    {"libopen-pal.so", "openmpi/lib/openmpi3"}, /* Debian's */
    {0},
};

const struct mpit_plugin mpit_plugin = {
    .abi = MPIT_PLUGIN_ABI,
    .size = sizeof mpit_plugin,
    .library = "Open MPI",
    .version_prefix = "Open MPI",
    .env_prefixes = (const char *const[]){"OMPI_MCA_", NULL},
    .swept_versions = "3.1.4,4.0.5,4.1.4,5.0.11",
    .algorithms = openmpi_algorithms,
    .parameters = openmpi_parameters,
    .tunables = openmpi_tunables,
    .restrictions = openmpi_restrictions,
    .untouchable = untouchable,
    .twin_info_key = "ompi_comm_coll_preference",
    .twin_info_value = OPENMPI_WRAPPING_COMPONENTS ",tuned,^" OPENMPI_RUNNING_COMPONENTS,
    .close_mpi_t = true,
    .storage = openmpi_storage,
    .rules = openmpi_rules,
    .gates = openmpi_gates,
    .limits = openmpi_limits,
    .renames = openmpi_renames,
    .open_ended = open_ended,
    .launcher_names = launcher_names,
    .read_outside_ranks = read_outside_ranks,
    .no_files = "OMPI_MCA_mca_base_param_files=none",
    .site_files = "*/openmpi-mca-params*.conf",
    .constant_scope_is_settable = true,
    .untouchable_pvars = untouchable_pvars,
    .for_pvars = for_pvars,
    .unwritable_pvars = unwritable_pvars,
    .window_pvars = window_pvars,
    .why_no_pvars = "none of the components that offer them is in use",
    .component_folders = component_folders,
    .launchers = (const char *const[]){"mpirun.openmpi", "mpirun", NULL},
    .oversubscribe = "--oversubscribe",
    .origin = openmpi_origin,
    .open_without_unused = openmpi_open_without_unused,
    .load_unused = openmpi_load_unused,
    .fault_tolerance = "mpi_ft_enable",
    .parts = openmpi_parts,
    .causes = openmpi_causes,
    .candidates = openmpi_candidates,
    .unlists_closed_parts = true,
    .twins_differ = openmpi_twins_differ,
    .most_communicators = openmpi_most_communicators,
};
