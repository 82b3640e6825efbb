/* The mpiexec of HPE Cray's PALS. It passes on the whole environment unless told not to. */
#include "launch/launcher.h"

const struct launcher launcher_pals = {
    .shared_names = "mpirun,mpiexec",
    .installed_in = "/pals/",
    .options[OPTION_FLAG] = ("envall,genvall,l,label,line-buffer,transfer,no-transfer,no-vni,"
                             "verbose,abort-on-failure,no-abort-on-failure"),
    .options[OPTION_ENV_NONE] = "envnone,genvnone",
    .options[OPTION_VALUE] = "ppn,d,depth,wdir,path,configfile,umask,pmi,rlimits,timeout",
    .options[OPTION_RANKS] = "n,np",
    .options[OPTION_HOST_LIST] = "hosts,host,hostlist",
    .options[OPTION_HOST_FILE] = "hostfile",
    .options[OPTION_BINDING] = "cpu-bind,mem-bind,gpu-bind",
    .options[OPTION_ENV_LIST] = "envlist,genvlist",
    .options[OPTION_ENV_PAIR] = "env,genv",
    .uses_getopt = true,
    .variables[RANK_IN_JOB] = "PALS_RANKID",
    .variables[RANK_ON_HOST] = "PALS_LOCAL_RANKID",
    .variables[RANKS_ON_HOST] = "PALS_LOCAL_SIZE",
    .variables[RANK_JOB_ID] = "PALS_APID",
    .cpu_options = "cpu-bind,d,depth",
    .bind_none = "--cpu-bind none",
    .bind_one = "--cpu-bind core",
    .bind_cores = "--cpu-bind depth --depth #",
    .family = "PALS",
    .set_option = "--env",
};
