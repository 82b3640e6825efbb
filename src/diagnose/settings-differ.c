/* settings-differ. */
#include "diagnose/settings.h"
#include "launch/recorded.h"
#include "model/value.h"
#include "util/base.h"
#include "vars/variable.h"

enum { MOST_VALUES = 3 };

/* Whether these are the ranks of whole programs, in a job of several. */
static bool are_whole_programs(const struct report *job, const char *ranks)
{
    int64_t covered = 0;
    FOR_EACH (program, job->software) {
        struct buffer rest = {0};
        if (!same(program->role, "program") || !program->ranks)
            continue;
        ranges_subtract(&rest, program->ranks, ranks);
        covered += rest.size ? 0 : ranges_count(program->ranks);
        buffer_free(&rest);
    }
    return covered && covered == ranges_count(ranks);
}

static bool is_meant_to_differ(const struct plugin *plugin, const char *name)
{
    return recorded_names_a_place(name) || recorded_is_for_tools(name) ||
           plugin_set_has(plugin, plugin->ops->launcher_names, plugin_without_prefix(plugin, name));
}

static int64_t ranks_with(const struct env_variable *variable)
{
    return variable->varies ? 0 : GREATER(variable->rank_count, ranges_count(variable->ranks));
}

/* Of the rows for one name, the one that most ranks have. NULL unless `first` is the first of
 * them, and they differ in a way that may be a mistake. */
static const struct env_variable *usual_value(const struct report *job, const struct plugin *plugin,
                                              const struct env_variable *first)
{
    const struct env_variable *usual = first;
    const struct variable *own = variable_spelt(job, plugin, first->name);
    bool by_program = !own || !plugin_algorithm(plugin, own->name, NULL);
    bool counts = setting_is_on_line(job, first->name);
    FOR_EACH (other, job->environment) {
        if (!same(other->name, first->name))
            continue;
        if (other < first || !setting_is_users(other))
            return NULL;
        counts |=
            other->value && (other->use == USE_USED || other->use == USE_READ ||
                             (other->use == USE_UNKNOWN && !setting_is_seldom_used(first->name)));
        by_program &= are_whole_programs(job, other->ranks);
        int64_t more = ranks_with(other) - ranks_with(usual);
        usual = more > 0 || (!more && ranges_has(other->ranks, 0)) ? other : usual;
    }
    return !counts || by_program || setting_has_remedy(job, KIND_DEAD_SETTING, first->name) ? NULL
                                                                                            : usual;
}

static void tell_of_values(struct report *job, struct lines *lines,
                           const struct env_variable *usual)
{
    struct buffer *line = lines_next(lines, "");
    size_t told = 0;
    if (line)
        buffer_printf(line, "%s is %.60s on %s", usual->name, text_or(usual->value, "not set"),
                      ranks_phrase(usual->ranks).s);
    FOR_EACH (other, job->environment) {
        if (!same(other->name, usual->name) || other == usual)
            continue;
        ranges_add(&lines->ranks, other->ranks);
        if (line && told++ < MOST_VALUES)
            buffer_printf(line, ", %s %.60s on %s", told == 1 ? "but" : "and",
                          other->varies ? "otherwise" : text_or(other->value, "not set"),
                          ranks_phrase(other->ranks).s);
    }
    if (line)
        buffer_printf(line, "%s.", told > MOST_VALUES ? ", and has other values elsewhere" : "");
    remedy_add(job, KIND_SETTINGS_DIFFER, usual->value ? REMEDY_SET : REMEDY_UNSET, usual->name,
               usual->value);
}

/* Whether the environment's rows have told, or excused, the difference in this variable. */
static bool differs_in_environment(const struct report *job, const struct plugin *plugin,
                                   const struct variable *variable)
{
    FOR_EACH (row, job->environment) {
        const struct variable *set =
            row->ranks && row->name ? variable_spelt(job, plugin, row->name) : NULL;
        if (set && same(text_or(set->synonym_of, set->name), variable->name))
            return true;
    }
    return false;
}

/* One that differs by a file of settings on some hosts, or in a log without the environment. */
static void tell_of_library_values(struct report *job, const struct plugin *plugin,
                                   struct lines *lines, const struct rank_value *first)
{
    char name[ENV_NAME_ROOM];
    const struct variable *variable = variable_find(job, first->name);
    if (!variable || variable->synonym_of || !variable->value || !first->value ||
        !plugin_env_name(plugin, variable, 0, name) || is_meant_to_differ(plugin, name) ||
        !recorded_name(name) || recorded_made_by_launcher(name) ||
        recorded_is_for_a_launcher(name) || differs_in_environment(job, plugin, variable))
        return;
    struct rank_list others = {0};
    bool alike = true;
    FOR_EACH (own, job->rank_values) {
        if (same(own->name, first->name)) {
            rank_list_add(&others, own->rank);
            alike &= same(own->value, first->value);
        }
    }
    bool most = alike && 2 * (int64_t)rank_list_count(&others) > job->jobs.rows->ranks;
    const char *ranks = rank_list_take(job, &others);
    struct buffer rest = {0};
    ranges_subtract(&rest, ranks_all(job), ranks);
    struct buffer *line = lines_next(lines, most ? buffer_text(&rest) : ranks);
    if (line)
        buffer_printf(
            line, "%s is %.60s on %s, but %.60s on %s.", variable->name,
            value_describe(variable, variable->value).s, ranks_phrase(buffer_text(&rest)).s,
            alike ? value_describe(variable, first->value).s : "otherwise", ranks_phrase(ranks).s);
    remedy_add(job, KIND_SETTINGS_DIFFER, REMEDY_SET, name, most ? first->value : variable->value);
    buffer_free(&rest);
}

void check_settings_differ(struct report *job)
{
    struct plugin plugin = plugin_find(job->jobs.rows->library_text);
    struct lines lines = {0};
    struct buffer seen = {0};
    FOR_EACH (variable, job->environment) {
        const struct env_variable *usual =
            variable->ranks && variable->name && !is_meant_to_differ(&plugin, variable->name)
                ? usual_value(job, &plugin, variable)
                : NULL;
        if (usual)
            tell_of_values(job, &lines, usual);
    }
    FOR_EACH (own, job->rank_values) {
        if (!own->name || text_in_list(seen.data, own->name))
            continue;
        buffer_item(&seen, ",", own->name);
        tell_of_library_values(job, &plugin, &lines, own);
    }
    buffer_free(&seen);
    lines_add_finding(job, KIND_SETTINGS_DIFFER, &lines,
                      report_printf(job, "%s differ%s between ranks",
                                    settings_counted(job, lines.count),
                                    lines.count == 1 ? "s" : ""),
                      "Give every rank the same value.");
    if (!unchecked_if_partial(job, KIND_SETTINGS_DIFFER))
        unchecked_if_unrecorded(job, KIND_SETTINGS_DIFFER);
}
