/* Intel MPI 2021. Its sources are closed, so all of this was observed, on 2021.17. It picks
 * algorithms by strings, which cannot change in a running job: hence no table of algorithms. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "layer-causes.h"
#include "mpich/family.h"

static const struct mpit_rule rules[] = {
    {"*", "2021:2022", MPIT_BEFORE_INIT,
     "is a string, and a write to one never reaches the library",
     "trials of I_MPI_ADJUST_ALLREDUCE and the default thread level", "string"},
    {0},
};

static const struct mpit_limit limits[] = {
    {"MPIR_CVAR_*ALLTOALL*_THROTTLE", NULL, MPIT_BETWEEN, 0, 1 << 20, NULL},
    {0},
};

static const struct mpit_variable_set launcher_names[] = {
    {"*INTERFACE_HOSTNAME", NULL},
    {"?(NEMESIS_)ENABLE_CKPOINT", NULL},
    {"BIND_WIN_ALLOCATE", NULL},
    {"HYDRA_*", NULL},
    {"RETURN_WIN_MEM_NUMA", NULL},
    {"?(IMPI_)INTERNAL_MEM_POLICY", NULL},
    {0},
};

static const struct mpit_variable_set read_outside_ranks[] = {
    {"@(HYDRA_*|JOB_*|MPIEXEC_*|PIN|PIN_*|PERHOST|GTOOL*|PORT_RANGE)", NULL},
    {"@(CC|CXX|FC|F77|F90|LINK|*_PROFILE|@(C|CXX|F|FC|LD)FLAGS)", NULL},
    {0},
};

static const struct mpit_part parts[] = {
    {"I_MPI_FABRICS", .in_use = "it chose what carries the messages",
     .works_if = MPIT_ANY_TRANSPORT},
    {"@(I_MPI_OFI_PROVIDER|" MPIT_LIBFABRIC_FOR_MESSAGES ")",
     .in_use = "the library started libfabric", .works_if = MPIT_NETWORK_TRANSPORT},
    {0},
};

static const struct mpit_cause causes[] = {
    {"I_MPI_FABRICS", NULL, MPIT_TCP_ON_HOST, MPIT_IS, "!(shm*)", .fix = "shm:ofi",
     .effect = NO_SHARED_MEMORY},
    {"I_MPI_SHM", NULL, MPIT_TCP_ON_HOST, MPIT_IS, "@(off|no|disable|0)",
     .effect = NO_SHARED_MEMORY},
    {"I_MPI_OFI_PROVIDER", NULL, MPIT_NO_RDMA, MPIT_IS, TCP_PROVIDERS, .effect = NO_RDMA},
    {"FI_PROVIDER", NULL, MPIT_NO_RDMA, MPIT_IS, TCP_PROVIDERS, .effect = NO_RDMA},
    {0},
};

static const struct mpit_rename removed_values[] = {
    {"I_MPI_FABRICS", "2019:", "?(*:)@(dapl|tcp|tmi|ofa)",
     "from 2019 on every network goes through libfabric; write shm:ofi"},
    {0},
};

static const struct mpit_candidate candidates[] = {
    {"I_MPI_WAIT_MODE", .values = "0 1"},
    {"I_MPI_FABRICS", .values = "shm", .if_one_host = true},
    {0},
};

/* A description that has "@Alias:# NAME" gives the only name that the environment may use. */
static bool env_name(const char *name, const char *description, int nth, char *env, size_t room)
{
    static const char mark[] = "@Alias:# ";
    const char *alias = strstr(description, mark);
    if (alias)
        name = alias + strlen(mark);
    return nth == 0 && snprintf(env, room, "%.*s", (int)strcspn(name, " \n"), name) > 0;
}

/* An algorithm is "ID[:CONDITIONS][;ID...]", and the library ignores an ID outside the range that
 * the description gives. */
static bool is_legal(const char *description, const char *value, char *why, size_t room)
{
    static const char mark[] = "range: 0-";
    const char *range = strstr(description, "<presetid>") ? strstr(description, mark) : NULL;
    long most = range ? strtol(range + strlen(mark), NULL, 10) : 0;
    for (char *end; range && *value; value += *value == ';') {
        long id = strtol(value, &end, 10);
        if (end == value || id < 0 || id > most || !strchr(":;", *end)) {
            snprintf(why, room, "an algorithm is a number from 0 to %ld", most);
            return false;
        }
        value += strcspn(value, ";");
    }
    return true;
}

const struct mpit_plugin mpit_plugin = {
    .abi = MPIT_PLUGIN_ABI,
    .size = sizeof mpit_plugin,
    .library = "Intel MPI",
    .version_prefix = "Intel(R) MPI",
    .env_prefixes = (const char *const[]){"MPIR_CVAR_", "I_MPI_", NULL},
    .storage = mpich_storage,
    .rules = rules,
    .limits = limits,
    .parts = parts,
    .causes = causes,
    .removed_values = removed_values,
    .candidates = candidates,
    .launcher_names = launcher_names,
    .read_outside_ranks = read_outside_ranks,
    .opens_later = "libfabric.so.1,libucp.so.0", /* the second through its mlx provider */
    .strings_are_copies = true,
    .strict_environment = true,
    .why_no_pvars = "it registers its few only in MPI_Init; ask a job instead",
    .launchers = (const char *const[]){"mpiexec.hydra", "mpiexec", NULL},
    .env_name = env_name,
    .is_legal = is_legal,
};
