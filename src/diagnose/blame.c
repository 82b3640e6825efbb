#include "diagnose/blame.h"

#include <ctype.h>
#include <fnmatch.h>

#include "model/value.h"
#include "util/base.h"
#include "vars/variable.h"

static bool fits(const char *text, const char *pattern)
{
    return pattern && fnmatch(pattern, text, FNM_EXTMATCH | FNM_CASEFOLD) == 0;
}

/* Adds a list's items that are not like `pattern`, and gives the number of those that are. */
static size_t split_list(struct buffer *rest, const char *list, const char *pattern)
{
    size_t count = 0;
    for (const char *at = list + (*list == '^'); *at; at += *at == ',') {
        char item[NAME_ROOM];
        size_t length = strcspn(at, ",");
        text_part_or_empty(item, sizeof item, at, length);
        if (fits(item, pattern))
            count++;
        else if (rest && *item)
            buffer_item(rest, ",", item);
        at += length;
    }
    return count;
}

static bool list_lacks(const struct mpit_cause *rule, const char *list)
{
    if (*list == '^')
        return split_list(NULL, list, rule->pattern) > 0;
    return *list && !split_list(NULL, list, rule->pattern) && !split_list(NULL, list, rule->others);
}

/* Takes "128", "8k" and "intra:1kb,inter:auto". Gives -1 if there is no number. */
static int64_t size_in(const char *text)
{
    char *unit;
    text += strcspn(text, "0123456789");
    int64_t number = strtoll(text, &unit, 10);
    const char *units = "kmg", *power = *unit ? strchr(units, tolower((unsigned char)*unit)) : NULL;
    if (unit == text || number > INT32_MAX)
        return -1;
    return power ? number << 10 * (power - units + 1) : number;
}

static bool is_to_blame(struct blamed *cause)
{
    const struct mpit_cause *rule = cause->rule;
    switch (rule->test) {
    case MPIT_LACKS:
        return list_lacks(rule, cause->value);
    case MPIT_IS:
        return fits(cause->value, rule->pattern);
    default:
        cause->bytes = size_in(cause->value);
        return cause->bytes >= 0 && cause->bytes < rule->usual;
    }
}

/* A rule may be for one of several layers, of which a job uses one. */
static bool is_layer_in_use(const struct report *job, const struct mpit_cause *rule)
{
    if (rule->unless_listed && variable_find(job, rule->unless_listed))
        return false;
    return !rule->if_listed || variable_find(job, rule->if_listed);
}

static void consider(struct blame *blame, struct blamed cause)
{
    FOR_EACH (known, *blame) {
        if (same(known->name, cause.name))
            return;
    }
    if (cause.value && blame->count < COUNT_OF(blame->rows) && is_to_blame(&cause))
        blame->rows[blame->count++] = cause;
}

static void look_up(struct blame *blame, const struct report *job, const struct mpit_cause *rule)
{
    const struct variable *variable = variable_find(job, rule->name);
    if (variable) {
        consider(blame,
                 (struct blamed){rule, rule->name, variable->value, variable->source, variable, 0});
        return;
    }
    FOR_EACH (row, job->environment) {
        if (same(row->name, rule->name) && row->use != USE_UNREAD && row->use != USE_UNUSED)
            consider(blame, (struct blamed){rule, rule->name, row->value, "environment", NULL, 0});
    }
}

struct blame blame_find(const struct report *job, enum mpit_fault fault)
{
    struct blame blame = {.plugin = plugin_find(job->jobs.rows->library_text)};
    for (const struct mpit_cause *rule = blame.plugin.ops->causes; rule && rule->name; rule++) {
        if (rule->fault != fault || !plugin_version_in(&blame.plugin, rule->versions))
            continue;
        blame.can_tell = true;
        if (is_layer_in_use(job, rule))
            look_up(&blame, job, rule);
    }
    return blame;
}

void blame_describe(struct buffer *out, const struct blame *blame)
{
    FOR_EACH (cause, *blame) {
        const char *source = text_or(cause->source, "");
        buffer_printf(out, " %s is %s", cause->name,
                      value_describe(cause->variable, cause->value).s);
        if (starts_with(source, "file "))
            buffer_printf(out, " (in %s)", source + strlen("file "));
        buffer_printf(out, ", which %s.", cause->rule->effect);
    }
}

/* Gives false if the variable should have no value. */
static bool mended_value(struct buffer *value, const struct blamed *cause)
{
    const struct mpit_cause *rule = cause->rule;
    struct buffer rest = {0};
    if (rule->test == MPIT_LACKS && *cause->value == '^') {
        split_list(&rest, cause->value, rule->pattern);
        if (rest.size)
            buffer_printf(value, "^%s", rest.data);
        buffer_free(&rest);
    } else if (rule->test == MPIT_LACKS && rule->fix) {
        buffer_printf(value, "%s,%s", cause->value, rule->fix);
    } else if (rule->fix) {
        buffer_printf(value, "%s", rule->fix);
    }
    return value->size;
}

/* Which of two names for a variable wins differs between libraries, so the others must go. */
static void unset_other_names(struct report *job, enum kind kind, const struct blame *blame,
                              const struct blamed *cause, const char *kept)
{
    FOR_EACH (row, job->environment) {
        if (!row->name || !row->value || row->use == USE_UNREAD || same(row->name, kept))
            continue;
        const struct variable *named = variable_spelt(job, &blame->plugin, row->name);
        if (named && same(text_or(named->synonym_of, named->name), cause->name))
            remedy_add(job, kind, REMEDY_UNSET, row->name, NULL);
    }
}

/* A variable of the library's own is given a value, even an empty one, since unsetting it would
 * only let a file's value through. */
void blame_remedy(struct report *job, enum kind kind, const struct blame *blame)
{
    FOR_EACH (cause, *blame) {
        char name[ENV_NAME_ROOM];
        struct buffer value = {0};
        bool has_value = mended_value(&value, cause);
        if (!cause->variable) {
            remedy_add(job, kind, has_value ? REMEDY_SET : REMEDY_UNSET, cause->name, value.data);
        } else if (plugin_env_name(&blame->plugin, cause->variable, 0, name)) {
            remedy_add(job, kind, REMEDY_SET, name, buffer_text(&value));
            unset_other_names(job, kind, blame, cause, name);
        }
        buffer_free(&value);
    }
}
