/* The mpiexec of HPE Cray's PALS. It passes on the whole environment unless told not to. */
#include "launch/launcher.h"

const struct launcher launcher_pals = {
    .shared_names = "mpirun,mpiexec",
    .installed_in = "/pals/",
    .options =
        {
            [OPTION_FLAG] = "envall,genvall,l,label,line-buffer,transfer,no-transfer,no-vni,"
                            "verbose,abort-on-failure,no-abort-on-failure",
            [OPTION_ENV_NONE] = "envnone,genvnone",
            [OPTION_VALUE] = "ppn,d,depth,wdir,path,configfile,umask,pmi,rlimits,timeout",
            [OPTION_RANKS] = "n,np",
            [OPTION_HOST_LIST] = "hosts,host,hostlist",
            [OPTION_HOST_FILE] = "hostfile",
            [OPTION_BINDING] = "cpu-bind,mem-bind,gpu-bind",
            [OPTION_ENV_LIST] = "envlist,genvlist",
            [OPTION_ENV_PAIR] = "env,genv",
        },
    .uses_getopt = true,
    .variables =
        {
            [RANK_IN_JOB] = "PALS_RANKID",
            [RANK_ON_HOST] = "PALS_LOCAL_RANKID",
            [RANKS_ON_HOST] = "PALS_LOCAL_SIZE",
            [RANK_JOB_ID] = "PALS_APID",
        },
    .family = "PALS",
    .set_option = "--env",
};
