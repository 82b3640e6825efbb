/* A site's plugin for MPICH, built against the released header beside it. */
#include <stdio.h>
#include <string.h>

#include "mpit-plugin.h"

static const struct mpit_algorithm algorithms[] = {
    {"MPIR_CVAR_ALLREDUCE_INTRA_ALGORITHM",
     NULL,
     MPIT_ROUTE_CALL,
     {{"MPIR_CVAR_ALLREDUCE_DEVICE_COLLECTIVE", "0"}},
     NULL},
    {0},
};

static const struct mpit_restriction restrictions[] = {
    {"MPIR_CVAR_ALLREDUCE_INTRA_ALGORITHM", NULL, "recursive_doubling", MPIT_NEVER,
     "is banned at this site"},
    {0},
};

static const struct mpit_rule rules[] = {
    {"*_ASYNC_PROGRESS", NULL, MPIT_BEFORE_INIT, "starts the site's thread", "our notes", NULL},
    {0},
};

static bool choices(const char *name, const char *description, char *text, size_t room)
{
    (void)description;
    return strstr(name, "_ALLREDUCE_INTRA_ALGORITHM") &&
           snprintf(text, room, "0=auto,2=smp,3=recursive_doubling") > 0;
}

/* Reading a field that was added later would find a bad pointer. */
static const struct {
    struct mpit_plugin plugin;
    uintptr_t beyond[32];
} padded = {
    .plugin =
        {
            .abi = MPIT_PLUGIN_ABI,
            .size = sizeof(struct mpit_plugin),
            .library = "Site MPI",
            .version_prefix = "MPICH Version",
            .env_prefixes = (const char *const[]){"MPIR_CVAR_", NULL},
            .algorithms = algorithms,
            .restrictions = restrictions,
            .choices = choices,
            .rules = rules,
        },
    .beyond = {[0 ... 31] = 1},
};

extern const struct mpit_plugin mpit_plugin __attribute__((alias("padded")));
