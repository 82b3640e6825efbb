/* Names that a user gives a library, and that its MPI_T does not list. mpit-check and mpit-run both
 * ask here. */
#ifndef MPIT_VARS_UNLISTED_H
#define MPIT_VARS_UNLISTED_H

#include "model/report.h"
#include "vars/plugin.h"

enum unlisted {
    UNLISTED_READ,     /* the library may read it all the same */
    UNLISTED_LAUNCHER, /* its launcher may */
    UNLISTED_ABSENT,   /* it is for a component that this build lacks */
    UNLISTED_REMOVED,
    UNLISTED_UNKNOWN,
    UNLISTED_MISSPELT,
};

/* `why` gets a sentence, and `env` the name that it has in the environment, or nothing. */
enum unlisted unlisted_judge(const struct report *library, const struct plugin *plugin,
                             const char *name, char env[ENV_NAME_ROOM], struct mpit_error *why);
/* Whether the plugin says that the library reads this very name from the environment. */
bool unlisted_is_read(const struct plugin *plugin, const char *name, char env[ENV_NAME_ROOM]);

#endif
