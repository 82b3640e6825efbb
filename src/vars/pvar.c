#include "vars/pvar.h"

#include "util/base.h"
#include "util/text.h"

bool pvars_wanted(void)
{
    return is_switched_on("MPIT_PVARS");
}

const struct pvar *pvar_resolve(const struct report *report, const struct plugin *plugin,
                                const char *typed, struct mpit_error *err)
{
    const struct pvar *nearest = NULL;
    size_t least = SIZE_MAX;
    FOR_EACH (pvar, report->pvars) {
        size_t distance = pvar->name ? text_distance(typed, pvar->name) : SIZE_MAX;
        if (distance < least) {
            nearest = pvar;
            least = distance;
        }
    }
    if (!least)
        return nearest;
    if (nearest)
        error_set(err, "%s has no performance variable named '%.200s'; the nearest is %s",
                  plugin->library, typed, nearest->name);
    else
        error_set(err, "%s has no performance variables here: %s", plugin->library,
                  text_or(plugin->ops->why_no_pvars, "it offers none"));
    return NULL;
}
