/* Cray's aprun. It always passes on the whole environment. */
#include "launch/launcher.h"

const struct launcher launcher_aprun = {
    .names = "aprun",
    .options[OPTION_FLAG] = ("b,bypass-app-transfer,B,batch-args,C,reconnect,q,quiet,T,"
                             "sync-output,ss,strict-memory-containment"),
    .options[OPTION_VALUE] = ("a,D,debug,d,cpus-per-pe,F,access-mode,j,cpus-per-cu,L,node-list,m,"
                              "memory-per-pe,N,pes-per-node,p,protection-domain,R,relaunch,r,"
                              "specialized-cpus,S,pes-per-numa-node,sl,sn,t,cpu-time-limit"),
    .options[OPTION_RANKS] = "n,pes",
    .options[OPTION_BINDING] = "cc,cpu-binding,cp,cpu-binding-file",
    .options[OPTION_ENV] = "e,environment-override",
    .uses_getopt = true,
    .variables[RANK_IN_JOB] = "ALPS_APP_PE",
    .cpu_options = "cc,cpu-binding,cp,cpu-binding-file,d,cpus-per-pe",
    .bind_none = "--cc none",
    .bind_cores = "--cc depth -d #",
    .family = "ALPS",
};
