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

/* Level 2 keeps the messages inside collectives out of the program's counts. */
static const struct mpit_setting for_pvars[] = {
    {"pml_monitoring_enable", NULL, "2"}, {"pml", NULL, ",monitoring"}, {0}};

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
    .swept_versions = "3.1.4,4.0.5,4.1.4,5.0.11",
    .algorithms = openmpi_algorithms,
    .parameters = openmpi_parameters,
    .tunables = openmpi_tunables,
    .restrictions = openmpi_restrictions,
    .untouchable = untouchable,
    .twin_info_key = "ompi_comm_coll_preference",
    .twin_info_value = OPENMPI_WRAPPING_COMPONENTS ",tuned,^" OPENMPI_RUNNING_COMPONENTS,
    .storage = openmpi_storage,
    .rules = openmpi_rules,
    .renames = openmpi_renames,
    .rules_file = "coll_tuned_dynamic_rules_filename",
    .removed_values = openmpi_removed_values,
    .for_pvars = for_pvars,
    .component_folders = component_folders,
    .launchers = (const char *const[]){"mpirun.openmpi", "mpirun", NULL},
    .parts = openmpi_parts,
    .causes = openmpi_causes,
    .candidates = openmpi_candidates,
    .twins_differ = openmpi_twins_differ,
    .most_communicators = openmpi_most_communicators,
    .priority_of = "coll_%s_priority",
    OPENMPI_FAMILY_FIELDS,
};
