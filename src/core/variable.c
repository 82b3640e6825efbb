#include "core/variable.h"

#include <fnmatch.h>
#include <strings.h>

#include "core/base.h"
#include "core/text.h"

const struct variable *variable_find(const struct report *report, const char *name)
{
    FOR_EACH (variable, report->variables) {
        if (same(variable->name, name))
            return variable;
    }
    return NULL;
}

bool variable_matches(const char *name, const char *pattern)
{
    return name && fnmatch(pattern, name, FNM_CASEFOLD) == 0;
}

static const char *without_prefix(const struct plugin *plugin, const char *name)
{
    for (const char *const *prefix = plugin->ops->env_prefixes; prefix && *prefix; prefix++) {
        if (strncasecmp(name, *prefix, strlen(*prefix)) == 0)
            return name + strlen(*prefix);
    }
    return name;
}

static void offer_nearest(const struct report *report, const struct plugin *plugin,
                          const char *typed, struct mpit_error *err)
{
    struct {
        const char *name;
        size_t distance;
    } best[4] = {{0}};
    const char *wanted = without_prefix(plugin, typed);
    FOR_EACH (variable, report->variables) {
        const char *name = without_prefix(plugin, text_or(variable->name, ""));
        size_t distance = text_distance(wanted, name);
        /* Half a name is a likelier slip than a few wrong letters in a short one. */
        if (strlen(wanted) > 3 && strcasestr(name, wanted))
            distance = 1 + distance / 8;
        size_t place = COUNT_OF(best) - 1;
        for (; place && (!best[place - 1].name || distance < best[place - 1].distance); place--)
            best[place] = best[place - 1];
        best[place].name = variable->name;
        best[place].distance = distance;
    }
    struct buffer names = {0};
    for (size_t i = 0; i < COUNT_OF(best) - 1 && best[i].name; i++)
        buffer_item(&names, ", ", best[i].name);
    error_set(err, "%s has no variable named '%.200s'%s%s", plugin->library, typed,
              names.size ? "; the nearest names are " : "", buffer_text(&names));
    buffer_free(&names);
}

const struct variable *variable_resolve(const struct report *report, const struct plugin *plugin,
                                        const char *typed, struct mpit_error *err)
{
    const struct variable *exact = variable_find(report, typed);
    if (exact)
        return exact;
    FOR_EACH (variable, report->variables) {
        const char *name = without_prefix(plugin, text_or(variable->name, ""));
        if (strcasecmp(name, without_prefix(plugin, typed)) == 0)
            return variable;
    }
    offer_nearest(report, plugin, typed, err);
    return NULL;
}
