/* Slurm's srun. It passes on what --export says, or else one of two variables, or else all. */
#include "launch/edit.h"

/* The first wins. */
static const char *const export_variables[] = {"SRUN_EXPORT_ENV", "SLURM_EXPORT_ENV"};

static bool has_keyword(const char *list, const char *keyword)
{
    for (const char *at = list; (at = strcasestr(at, keyword)); at++) {
        if ((at == list || at[-1] == ',') && strchr(",", at[strlen(keyword)]))
            return true;
    }
    return false;
}

/* After ALL the environment wins over the list, so what only we put there has to go. */
static const char *exports(struct edit *edit, const char *list)
{
    bool sets_preload = strstr(list, PRELOAD "=");
    if (has_keyword(list, "NONE") || has_keyword(list, "NIL"))
        return edit_extend_list(edit, "", edit_commas, true);
    if (!has_keyword(list, "ALL"))
        return edit_extend_list(edit, list, edit_commas, true);
    if (!edit->had_preload && sets_preload && edit_list_has(list, edit_commas, PRELOAD))
        unsetenv(PRELOAD);
    if (!edit->had_home && edit_list_has(list, edit_commas, "MPIT_HOME"))
        unsetenv("MPIT_HOME");
    return sets_preload ? edit_extend_list(edit, list, edit_commas, false) : list;
}

static void prepare(struct edit *edit, bool on_line)
{
    for (size_t i = 0; i < COUNT_OF(export_variables); i++) {
        const char *list = getenv(export_variables[i]);
        if (list && *list && (on_line || !has_keyword(list, "ALL")))
            setenv(export_variables[i], exports(edit, list), 1);
    }
}

static bool change_option(struct edit *edit, const struct launch_option *option)
{
    return option->role == OPTION_EXPORT && option->value &&
           edit_add_option(edit, option, exports(edit, option->value));
}

/* Whoever has such a variable set is likely to use srun, whichever launcher was asked about. */
static const char *keeps_preload_back(bool on_line, struct mpit_error *why)
{
    (void)on_line;
    const char *variable = export_variables[!getenv(*export_variables)], *list = getenv(variable);
    if (!list || !*list || has_keyword(list, "ALL") || edit_list_has(list, edit_commas, PRELOAD))
        return NULL;
    error_set(why, "%s=%.100s tells srun not to pass it on", variable, list);
    return "srun --export=ALL";
}

const struct launcher launcher_srun = {
    .names = "srun",
    .says = "slurm",
    .options[OPTION_FLAG] = ("E,preserve-env,H,hold,I,immediate,K,kill-on-bad-exit,k,no-kill,l,"
                             "label,O,overcommit,Q,quiet,s,oversubscribe,u,unbuffered,v,verbose,"
                             "X,disable-status,Z,no-allocate,bcast,compress,contiguous,exact,"
                             "exclusive,multi-prog,nice,overlap,propagate,pty,quit-on-interrupt,"
                             "reboot,resv-ports,send-libs,spread-job,test-only,use-min-nodes,x11"),
    .options[OPTION_VALUE] = ("A,account,B,extra-node-info,b,begin,C,constraint,c,cpus-per-task,"
                              "D,chdir,d,dependency,e,error,G,gpus,i,input,J,job-name,L,licenses,"
                              "M,clusters,o,output,p,partition,q,qos,r,relative,S,core-spec,T,"
                              "threads,t,time,W,wait,w,nodelist,x,exclude,acctg-freq,bb,bbf,"
                              "bcast-exclude,cluster-constraint,comment,container,"
                              "cores-per-socket,cpu-freq,cpus-per-gpu,deadline,delay-boot,epilog,"
                              "gid,gpu-freq,gpus-per-node,gpus-per-socket,gpus-per-task,gres,"
                              "gres-flags,het-group,jobid,mail-type,mail-user,mcs-label,mem,"
                              "mem-per-cpu,mem-per-gpu,mincpus,mpi,msg-timeout,network,"
                              "ntasks-per-core,ntasks-per-gpu,ntasks-per-node,ntasks-per-socket,"
                              "open-mode,power,prefer,priority,profile,prolog,reservation,signal,"
                              "slurmd-debug,sockets-per-node,switches,task-epilog,task-prolog,"
                              "thread-spec,threads-per-core,time-min,tmp,uid,wckey"),
    .options[OPTION_RANKS] = "n,ntasks",
    .options[OPTION_HOST_COUNT] = "N,nodes",
    .options[OPTION_HOST_FILE] = "F,nodefile",
    .options[OPTION_BINDING] = ("cpu-bind,cpu_bind,mem-bind,gpu-bind,accel-bind,hint,m,"
                                "distribution"),
    .options[OPTION_EXPORT] = "export",
    .uses_getopt = true,
    .variables[RANK_IN_JOB] = "PMIX_RANK", /* a batch script has SLURM_PROCID too */
    .variables[RANKS_IN_JOB] = "SLURM_STEP_NUM_TASKS",
    .variables[RANK_ON_HOST] = "SLURM_LOCALID",
    .task_variable = "SLURM_PROCID",
    .cpu_options = "cpu-bind,cpu_bind,c,cpus-per-task,O,overcommit",
    .cpu_variables = "SLURM_CPU_BIND",
    .bind_none = "--cpu-bind=none",
    .bind_cores = "--cpus-per-task=# --cpu-bind=cores",
    .bind_spread = "--cpu-bind=cores --distribution=block:cyclic",
    .family = "Slurm",
    .protocol_option = "--mpi",
    .prepare = prepare,
    .change_option = change_option,
    .keeps_preload_back = keeps_preload_back,
};
