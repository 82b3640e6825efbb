#include "launch/launcher.h"

#include "util/base.h"
#include "util/text.h"

#define LIST_LAUNCHER(name) &launcher_##name,
const struct launcher *const launchers[] = {EACH_LAUNCHER(LIST_LAUNCHER) NULL};

bool launcher_by_name(const char *word, const char *next, const struct launcher **launcher)
{
    const char *name = basename(word);
    *launcher = NULL;
    if (strchr(word, '='))
        return false;
    if (*word == '$' && name == word)
        return strcasestr(word, "mpirun") || strcasestr(word, "mpiexec");
    for (const struct launcher *const *each = launchers; *each && !*launcher; each++) {
        if (text_in_list((*each)->names, name) &&
            (!(*each)->subcommand || same((*each)->subcommand, next)))
            *launcher = *each;
    }
    return *launcher || starts_with(name, "mpirun.") || starts_with(name, "mpiexec.") ||
           text_in_list("mpirun,mpiexec,mpirun_rsh,ibrun", name);
}

const struct launcher *launcher_by_version(const char *output, const char **version)
{
    for (const struct launcher *const *each = launchers; *each; each++) {
        const char *at = (*each)->says ? strstr(output, (*each)->says) : NULL;
        if (at) {
            *version = at + strcspn(at, "0123456789");
            return launcher_base(*each);
        }
    }
    return NULL;
}

const struct launcher *launcher_of_library(const char *library)
{
    return same(library, launcher_openmpi4.family) ? &launcher_openmpi4 : &launcher_hydra;
}
