#include "vars/variable.h"

#include <ctype.h>
#include <fnmatch.h>
#include <stdio.h>
#include <strings.h>

#include "util/base.h"
#include "util/text.h"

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

const struct variable *variable_spelt(const struct report *report, const struct plugin *plugin,
                                      const char *typed)
{
    const struct variable *found = variable_find(report, typed);
    const char *wanted = plugin_without_prefix(plugin, typed);
    /* Two variables may differ only in their prefix, so a whole name comes first. */
    const struct variable *bare = NULL;
    size_t length = strlen(wanted);
    FOR_EACH (variable, report->variables) {
        char env[ENV_NAME_ROOM];
        const char *name = text_or(variable->name, "");
        size_t own = strlen(name);
        bool ends_alike = own >= length && strcasecmp(name + own - length, wanted) == 0;
        for (int nth = 0; !found && (ends_alike || plugin->ops->env_name) &&
                          plugin_env_name(plugin, variable, nth, env);
             nth++)
            found = strcasecmp(env, typed) == 0 ? variable : NULL;
        if (!bare && ends_alike && plugin_without_prefix(plugin, name) == name + own - length)
            bare = variable;
    }
    found = found ? found : bare;
    const struct variable *present =
        found && found->synonym_of ? variable_find(report, found->synonym_of) : NULL;
    return present ? present : found;
}

const struct mpit_rename *variable_renamed(const struct report *report, const struct plugin *plugin,
                                           const char *typed, const struct variable **present)
{
    const char *name = plugin_without_prefix(plugin, typed);
    const struct mpit_rename *rename = PLUGIN_ROW(plugin, renames, name);
    *present = NULL;
    if (!rename || !rename->present)
        return rename;
    char now[NAME_ROOM];
    size_t stem = strcspn(rename->present, "*");
    size_t old_stem = LESSER(strcspn(rename->name, "*"), strlen(name));
    snprintf(now, sizeof now, "%.*s%s", (int)stem, rename->present,
             rename->present[stem] ? name + old_stem : "");
    *present = variable_spelt(report, plugin, now);
    return *present ? rename : NULL;
}

/* The length of the words of `a`, from the first that differs from those of `b` to the last. Two
 * edits in a short word make another word, and are no slip. */
static size_t differing_words(const char *a, const char *b)
{
    size_t start = 0, end = strlen(a), other_end = strlen(b);
    while (a[start] && tolower((unsigned char)a[start]) == tolower((unsigned char)b[start]))
        start++;
    while (end > start && other_end > start &&
           tolower((unsigned char)a[end - 1]) == tolower((unsigned char)b[other_end - 1]))
        end--, other_end--;
    while (start && a[start - 1] != '_')
        start--;
    return GREATER(end + strcspn(a + end, "_") - start, (size_t)3);
}

bool variable_suggest(const struct report *report, const struct plugin *plugin, const char *typed,
                      struct mpit_error *err)
{
    struct {
        char name[ENV_NAME_ROOM];
        size_t distance;
    } best[4] = {0};
    const char *wanted = plugin_without_prefix(plugin, typed);
    size_t length = strnlen(wanted, NAME_ROOM);
    FOR_EACH (variable, report->variables) {
        char env[ENV_NAME_ROOM];
        const char *own = text_or(variable->name, "");
        if (wanted != typed && plugin->ops->env_name && plugin_env_name(plugin, variable, 0, env))
            own = env;
        const char *name = *own >= 'a' ? own : plugin_without_prefix(plugin, own);
        size_t distance = text_distance_within(wanted, name, TEXT_SLIP);
        /* Half a name is worth a hint too, though it is no slip. */
        bool is_near = distance <= TEXT_SLIP && 2 * distance < differing_words(wanted, name);
        if (!is_near && (variable->synonym_of || length <= 3 || strlen(name) <= length ||
                         !strcasestr(name, wanted)))
            continue;
        distance = is_near ? distance : TEXT_SLIP + strlen(name) - length;
        size_t place = COUNT_OF(best) - 1;
        for (; place && (!*best[place - 1].name || distance < best[place - 1].distance); place--)
            best[place] = best[place - 1];
        snprintf(best[place].name, sizeof best->name, "%.*s%.*s", (int)LESSER(wanted - typed, 24),
                 typed, NAME_ROOM, wanted != typed ? name : own);
        best[place].distance = distance;
    }
    struct buffer names = {0};
    bool is_slip = *best->name && best->distance <= TEXT_SLIP;
    for (size_t i = 0; i < COUNT_OF(best) - 1 && *best[i].name; i++) {
        if (!is_slip || best[i].distance <= TEXT_SLIP)
            buffer_item(&names, ", ", best[i].name);
    }
    error_set(err, "%s has no variable named '%.200s'%s%s", plugin->library, typed,
              names.size ? "; the nearest names are " : "", buffer_text(&names));
    buffer_free(&names);
    return is_slip;
}

const struct variable *variable_resolve(const struct report *report, const struct plugin *plugin,
                                        const char *typed, struct mpit_error *err)
{
    const struct variable *found = variable_spelt(report, plugin, typed);
    const struct mpit_rename *rename =
        found ? NULL : variable_renamed(report, plugin, typed, &found);
    if (!found && rename)
        error_set(err, "%s %s has no %.200s: %s", plugin->library, plugin->version, typed,
                  text_or(rename->why, "it was removed"));
    else if (!found)
        variable_suggest(report, plugin, typed, err);
    return found;
}

const struct variable *variable_for_algorithm(const struct report *report,
                                              const struct plugin *plugin,
                                              enum collective collective)
{
    for (const struct mpit_algorithm *row = plugin->ops->algorithms; row && row->name; row++) {
        char name[NAME_ROOM];
        enum collective found;
        plugin_expand(name, row->name, collective);
        const struct variable *variable = variable_find(report, name);
        if (variable && plugin_algorithm(plugin, name, &found) && found == collective)
            return variable;
    }
    FOR_EACH (variable, report->variables) { /* a pattern may have other wildcards than % */
        enum collective found;
        if (plugin_algorithm(plugin, variable->name, &found) && found == collective)
            return variable;
    }
    return NULL;
}

bool variable_is_of_absent_component(const struct report *report, const char *name)
{
    char framework[NAME_ROOM];
    size_t first = strcspn(name, "_"), both = first + !!name[first];
    both += strcspn(name + both, "_");
    text_part_or_empty(framework, sizeof framework, name, first);
    if (!name[both] || !variable_find(report, framework))
        return false;
    FOR_EACH (variable, report->variables) {
        /* Its names for variables that it shares with other frameworks outlive it. */
        if (strncmp(text_or(variable->name, ""), name, both + 1) == 0 &&
            strncmp(text_or(variable->synonym_of, name), name, first + 1) == 0)
            return false;
    }
    return true;
}
