/* Open MPI's mpirun before version 5. It passes on only the variables that it is told to. */
#include <inttypes.h>

#include "launch/edit.h"

#define ENV_LIST "mca_base_env_list"

/* From the command, the environment, the user's file or the site's, as mpirun would take it. */
static const char *setting(struct edit *edit, const char *name)
{
    const char *value = getenv(report_printf(&edit->text, "OMPI_MCA_%s", name));
    const char *folder = edit->line.folder;
    const char *const files[] = {
        report_printf(&edit->text, "%s/.openmpi/mca-params.conf", text_or(getenv("HOME"), "")),
        report_printf(&edit->text, "%s/../etc/openmpi-mca-params.conf", folder),
        same(folder, "/usr/bin") ? "/etc/openmpi/openmpi-mca-params.conf" : "",
    };
    FOR_EACH_OPTION (option, &edit->line, edit->line.options) {
        if (option.role == OPTION_MCA && same(option.key, name))
            value = option.value;
    }
    for (size_t i = 0; !value && i < COUNT_OF(files); i++)
        value = edit->read_setting(&edit->text, files[i], name);
    return value;
}

/* Its lists garble a value that has '=' in it, and cannot hold one with their delimiter. But it
 * forwards every variable that starts with OMPI_; see launcher_restore_variables(). */
static void set_list(struct edit *edit, const char *variable, const char *list,
                     const char *delimiter)
{
    setenv(variable, edit_extend_list(edit, list, delimiter, false), 1);
    FOR_EACH (name, edit->names) {
        const char *value = getenv(*name);
        if (value && strchr(value, '='))
            setenv(report_printf(&edit->text, "OMPI_%s%s",
                                 starts_with(*name, "MPIT_") ? "" : "MPIT_ENV_", *name),
                   value, 1);
    }
}

static bool has_option(const struct edit *edit, const char *names)
{
    FOR_EACH_OPTION (option, &edit->line, edit->line.options) {
        if (text_in_list(names, option.name))
            return true;
    }
    return false;
}

/* It refuses -x together with its list, so a user of the list gets ours added to it. Version 4
 * ignores -x beside a file of programs, but not the list that it keeps for --tune. Version 5
 * ignores the user's delimiter. */
static void prepare(struct edit *edit, bool on_line)
{
    const char *list = on_line ? setting(edit, ENV_LIST) : getenv("OMPI_MCA_" ENV_LIST);
    bool before_5 = edit->line.launcher == &launcher_openmpi4;
    if (list && *list) {
        const char *delimiter =
            before_5 || !edit->line.launcher ? setting(edit, ENV_LIST "_delimiter") : NULL;
        edit->delimiter = delimiter && *delimiter ? delimiter : ";";
        set_list(edit, "OMPI_MCA_" ENV_LIST, list, edit->delimiter);
    } else if (before_5 && has_option(edit, "app") && !has_option(edit, "tune,am")) {
        set_list(edit, "OMPI_MCA_" ENV_LIST "_internal", "", ";");
    }
}

static void before_options(struct edit *edit, char **options)
{
    FOR_EACH (name, edit->names) {
        if (edit->delimiter || edit_user_gives(edit, options, *name))
            continue;
        edit_add_word(edit, "-x");
        edit_add_word(edit, *name);
    }
}

static bool change_option(struct edit *edit, const struct launch_option *option)
{
    return same(option->key, ENV_LIST) && option->value && edit->delimiter &&
           edit_add_option(edit, option,
                           edit_extend_list(edit, option->value, edit->delimiter, false));
}

static const char *keeps_preload_back(bool on_line, struct mpit_error *why)
{
    if (!on_line || strstr(text_or(getenv("OMPI_MCA_" ENV_LIST), ""), PRELOAD) ||
        strstr(text_or(getenv("OMPI_MCA_orte_launch_agent"), ""), "/with-shim ")) /* the site's */
        return NULL;
    error_set(why, "over ssh, Open MPI passes on only what it is told to");
    return "mpirun -x " PRELOAD;
}

/* A mapping by host or socket says where ranks go, which a fix of their cores must keep. */
static const char *bind_cores(struct report *text, const struct launch_line *line, int64_t cores)
{
    const char *map = cores > 1 ? "slot" : "core";
    FOR_EACH_OPTION (option, line, line->options) {
        const char *old = same(option.name, "map-by") ? text_or(option.value, "") : "";
        size_t count = starts_with(old, "ppr:") ? 5 + strspn(old + 4, "0123456789") : 0;
        const char *unit = old + LESSER(count, strlen(old));
        int length = (int)strcspn(unit, ":");
        if (text_in_list("node,socket,package,numa", report_printf(text, "%.*s", length, unit)))
            map = report_printf(text, "%.*s", (int)(unit - old) + length, old);
    }
    return cores > 1 ? report_printf(text, "--map-by %s:PE=%" PRId64 " --bind-to core", map, cores)
                     : report_printf(text, "--map-by %s --bind-to core", map);
}

const struct launcher launcher_openmpi4 = {
    .names = "orterun",
    .says = "OpenRTE)",
    .options[OPTION_FLAG] = ("allow-run-as-root,oversubscribe,nooversubscribe,use-hwthread-cpus,"
                             "q,quiet,v,verbose,d,s,preload-binary,report-bindings,display-map,"
                             "display-allocation,tag-output,timestamp-output,"
                             "merge-stderr-to-stdout,nolocal,noprefix,pernode,bynode,byslot,"
                             "bycore,bind-to-core,bind-to-socket,enable-recovery,"
                             "get-stack-traces,report-state-on-timeout"),
    .options[OPTION_VALUE] = ("app,N,npernode,npersocket,ppr,wd,wdir,path,prefix,preload-files,"
                              "stdin,timeout,output-filename,xml-file,xterm,debugger,"
                              "launch-agent,personality,hnp,ompi-server,report-pid,report-uri,"
                              "report-events,max-restarts,max-vm-size,cf,cartofile"),
    .options[OPTION_RANKS] = "n,np,c",
    .options[OPTION_HOST_LIST] = "H,host",
    .options[OPTION_HOST_FILE] = "hostfile,machinefile,default-hostfile",
    .options[OPTION_BINDING] = ("bind-to,map-by,rank-by,cpu-list,cpu-set,cpus-per-proc,"
                                "cpus-per-rank,rf,rankfile"),
    .options[OPTION_SETTINGS_FILE] = "tune,am",
    .options[OPTION_ENV] = "x",
    .options[OPTION_MCA] = "mca,gmca",
    .per_program = "x",
    .variables[RANK_IN_JOB] = "OMPI_COMM_WORLD_RANK",
    .variables[RANKS_IN_JOB] = "OMPI_COMM_WORLD_SIZE",
    .variables[RANK_ON_HOST] = "OMPI_COMM_WORLD_LOCAL_RANK",
    .variables[RANKS_ON_HOST] = "OMPI_COMM_WORLD_LOCAL_SIZE",
    .has_name_server = true,
    .cpu_options = ("bind-to,map-by,cpu-list,cpu-set,cpus-per-proc,cpus-per-rank,rf,rankfile,"
                    "bind-to-core,bind-to-socket,bycore"),
    .cpu_variables = ("OMPI_MCA_hwloc_base_binding_policy,OMPI_MCA_hwloc_base_cpu_list,"
                      "OMPI_MCA_hwloc_base_cpu_set,OMPI_MCA_rmaps_base_mapping_policy,"
                      "PRTE_MCA_hwloc_default_binding_policy,PRTE_MCA_hwloc_default_cpu_list"),
    .bind_none = "--bind-to none",
    .bind = bind_cores,
    .bind_spread = "--map-by socket --bind-to core",
    .quick_end = "OMPI_MCA_odls_base_sigkill_timeout=0",
    .family = "Open MPI",
    .env_option = "-x",
    .protocol = "pmix",
    .needs_same_version = true,
    .prepare = prepare,
    .before_options = before_options,
    .change_option = change_option,
    .keeps_preload_back = keeps_preload_back,
};
