/* flux run. It starts from the whole environment, and applies the rules of --env in order. */
#include "launch/edit.h"

/* A rule that is only a name copies that variable if it is missing by then. That undoes any
 * removal, also one in a file of rules, and Flux does not expand a $ in the value. */
static void after_options(struct edit *edit, char **options)
{
    FOR_EACH (name, edit->names) {
        const char *rule = *name;
        if (same(rule, PRELOAD) && edit_user_keeps_back(edit, rule) &&
            !edit_user_gives(edit, options, rule))
            rule = edit_pair_with_shim(edit, PRELOAD "=");
        edit_add_word(edit, report_printf(&edit->text, "--env=%s", rule));
    }
}

const struct launcher launcher_flux = {
    .names = "flux",
    .subcommand = "run",
    .options[OPTION_FLAG] = "x,exclusive,l,label-io,u,unbuffered,v,verbose,quiet,dry-run",
    .options[OPTION_VALUE] = ("c,cores-per-task,g,gpus-per-task,cores,tasks-per-node,"
                              "tasks-per-core,gpus-per-node,q,queue,B,bank,t,time-limit,o,setopt,"
                              "S,setattr,job-name,cwd,input,output,error,urgency,requires,"
                              "dependency,begin-time,signal,rlimit,flags,add-file,env-file"),
    .options[OPTION_RANKS] = "n,ntasks",
    .options[OPTION_HOST_COUNT] = "N,nodes",
    .options[OPTION_BINDING] = "taskmap",
    .options[OPTION_ENV] = "env",
    .options[OPTION_ENV_DROP] = "env-remove",
    .uses_getopt = true,
    .one_program = true,
    .variables[RANK_IN_JOB] = "FLUX_TASK_RANK",
    .variables[RANKS_IN_JOB] = "FLUX_JOB_SIZE",
    .variables[RANK_ON_HOST] = "FLUX_TASK_LOCAL_ID",
    .cpu_options = "c,cores-per-task",
    .bind_none = "-o cpu-affinity=off",
    .bind_cores = "--cores-per-task=# -o cpu-affinity=per-task",
    .family = "Flux",
    .after_options = after_options,
};
