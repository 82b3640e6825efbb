/* IBM's jsrun. It passes on all but the variables of -D. Its -n counts resource sets, not ranks. */
#include "launch/launcher.h"

const struct launcher launcher_jsrun = {
    .names = "jsrun",
    .options[OPTION_FLAG] = "i,immediate",
    .options[OPTION_VALUE] = ("n,nrs,a,tasks_per_rs,c,cpu_per_rs,g,gpu_per_rs,m,memory_per_rs,r,"
                              "rs_per_host,l,latency_priority,f,appfile,h,chdir,t,stdio_input,o,"
                              "stdio_stdout,k,stdio_stderr,e,stdio_mode,A,allocate_only,H,"
                              "launch_node_task,J,use_reservation,L,use_spindle,M,smpiargs,P,"
                              "pre_post_exec,S,save_resources,U,use_resources,x,exclude_hosts,X,"
                              "exit_on_error,Z,progress,erf_input,erf_output"),
    .options[OPTION_RANKS] = "p,np",
    .options[OPTION_BINDING] = "b,bind,d,launch_distribution",
    .options[OPTION_ENV] = "E,env,F,env_eval",
    .options[OPTION_ENV_DROP] = "D,env_no_propagate",
    .uses_getopt = true,
    .one_program = true,
    .variables[RANK_IN_JOB] = "JSM_NAMESPACE_RANK",
    .variables[RANKS_IN_JOB] = "JSM_NAMESPACE_SIZE",
    .variables[RANK_ON_HOST] = "JSM_NAMESPACE_LOCAL_RANK",
    .variables[RANKS_ON_HOST] = "JSM_NAMESPACE_LOCAL_SIZE",
    .cpu_options = "b,bind",
    .bind_none = "--bind none",
    .bind_cores = "--bind packed:#",
    .family = "JSM",
    .set_option = "-E",
};
