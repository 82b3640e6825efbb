/* Hydra, the mpiexec of MPICH and MVAPICH. By default it passes on the whole environment. */
#include <strings.h>

#include "launch/edit.h"

/* -genv gets past -envnone and -envlist, also those in a -configfile. The user's own come later,
 * and so win. */
static void before_options(struct edit *edit, char **options)
{
    if (options != edit->line.options)
        return;
    FOR_EACH (name, edit->names) {
        edit_add_word(edit, "-genv");
        edit_add_word(edit, *name);
        edit_add_word(edit, edit_value(edit, *name));
    }
}

/* In Intel's version, these options also filter what -genv sets. */
static bool change_option(struct edit *edit, const struct launch_option *option)
{
    if (option->role == OPTION_ENV_NONE && option->per_program) {
        edit_add_word(edit, "-envlist");
        edit_add_word(edit, edit_extend_list(edit, "", edit_commas, false));
        return true;
    }
    return option->role == OPTION_ENV_LIST && option->value &&
           edit_add_option(edit, option, edit_extend_list(edit, option->value, edit_commas, false));
}

static const char *keeps_preload_back(bool on_line, struct mpit_error *why)
{
    if (!on_line || strcasecmp(text_or(getenv("HYDRA_ENV"), ""), "none") != 0)
        return NULL;
    error_set(why, "HYDRA_ENV=none tells mpiexec to pass no variable on");
    return "mpiexec -genvall";
}

const char launcher_with_option_files[] = "mpiexec.hydra";

const struct launcher launcher_hydra = {
    .names = launcher_with_option_files,
    .shared_names = "mpirun,mpiexec",
    .beside = "mpiexec.hydra",
    .says = "HYDRA",
    .options[OPTION_FLAG] = ("genvall,envall,v,verbose,l,prepend-rank,print-all-exitcodes,"
                             "profile,enable-x,disable-x,disable-auto-cleanup,"
                             "disable-hostname-propagation,pmi-port,skip-launch-node"),
    .options[OPTION_ENV_NONE] = "genvnone,envnone",
    .options[OPTION_VALUE] = ("configfile,wdir,ppn,launcher,launcher-exec,bootstrap,"
                              "bootstrap-exec,rmk,topolib,demux,iface,prepend-pattern,"
                              "outfile-pattern,errfile-pattern,outfile,errfile,nameserver,"
                              "order-nodes,localhost,usize,gpus-per-proc"),
    .options[OPTION_RANKS] = "n,np",
    .options[OPTION_HOST_LIST] = "hosts,host,hostlist",
    .options[OPTION_HOST_FILE] = "f,hostfile,machinefile",
    .options[OPTION_BINDING] = "bind-to,map-by,membind",
    .options[OPTION_ENV_LIST] = "genvlist,envlist",
    .options[OPTION_ENV_PAIR] = "genv,env",
    .per_program = "env,envlist,envnone",
    .variables[RANK_IN_JOB] = "PMI_RANK",
    .variables[RANKS_IN_JOB] = "PMI_SIZE",
    .variables[RANK_ON_HOST] = "MPI_LOCALRANKID",
    .variables[RANKS_ON_HOST] = "MPI_LOCALNRANKS",
    .has_name_server = true,
    .cpu_options = "bind-to,map-by",
    .cpu_variables = "HYDRA_BINDING,HYDRA_MAPPING",
    .bind_none = "-bind-to none",
    .bind_one = "-bind-to core",
    .bind_cores = "-bind-to core:#",
    .bind_spread = "-bind-to core -map-by socket",
    .family = "Hydra",
    .env_option = "-genv",
    .protocol = "pmi2",
    .before_options = before_options,
    .change_option = change_option,
    .keeps_preload_back = keeps_preload_back,
};
