/* Intel MPI's version of Hydra. Its -tune has a value only at times, so it is not listed. */
#include "launch/launcher.h"

const struct launcher launcher_intel = {
    .base = &launcher_hydra,
    .shared_names = "mpirun,mpiexec,mpiexec.hydra",
    .beside = "hydra_bstrap_proxy",
    .says = "Intel(R) MPI",
    .options[OPTION_FLAG] = ("aps,mps,gdb,nolocal,silent-abort,print-rank-map,prepend-timestamp,"
                             "prot,rr"),
    .options[OPTION_VALUE] = "s,perhost,grr,path,gwdir,gtool,gtoolfile,gdb-args,hosts-group",
    .options[OPTION_HOST_FILE] = "machine",
    .options[OPTION_BINDING] = "binding,cpu-bind",
    .library = "Intel MPI",
    .cpu_options = "binding,cpu-bind",
    .cpu_variables = "I_MPI_PIN,I_MPI_PIN_DOMAIN,I_MPI_PIN_PROCESSOR_LIST",
    .bind_none = "-genv I_MPI_PIN off",
    .bind_one = "-genv I_MPI_PIN_DOMAIN core",
    .bind_cores = "-genv I_MPI_PIN_DOMAIN #:compact",
    .bind_spread = "-genv I_MPI_PIN_DOMAIN core -genv I_MPI_PIN_ORDER scatter",
};
