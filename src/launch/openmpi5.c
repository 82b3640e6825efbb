/* Open MPI's mpirun from version 5 on, which is PRRTE's prterun. */
#include "launch/launcher.h"

const struct launcher launcher_openmpi5 = {
    .base = &launcher_openmpi4,
    .names = "prterun,mpirun.openmpi",
    .real_name = "prte",
    .shared_names = "mpirun,mpiexec",
    .beside = "ompi_info",
    .says = "Open MPI)",
    .options[OPTION_VALUE] = ("display,output,runtime-options,spawn-timeout,add-host,"
                              "add-hostfile,pset,tmpdir,forward-signals,unset-env"),
    .options[OPTION_ENV] = "set-env",
    .options[OPTION_MCA] = "omca,gomca",
    .options[OPTION_TWO_VALUES] = "prtemca,pmixmca,gpmixmca,append-env,prepend-env",
    .bind_spread = "--map-by package --bind-to core",
    .quick_end = "PRTE_MCA_odls_base_sigkill_timeout=0",
};
