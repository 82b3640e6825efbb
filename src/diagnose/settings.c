/* dead-setting and settings-differ. */
#include <math.h>

#include "diagnose/check.h"
#include "launch/recorded.h"
#include "model/value.h"
#include "settings/library-names.h"
#include "util/base.h"
#include "util/ranges.h"
#include "vars/needs.h"
#include "vars/variable.h"

enum { MOST_LINES = 6, MOST_VALUES = 3 };

/* Evidence with one line for each setting. */
struct lines {
    struct buffer text, ranks;
    size_t count;
    bool all_ranks;
};

/* Gives the buffer to write the line in, or NULL if there are enough. */
static struct buffer *next_line(struct lines *lines, const char *ranks)
{
    lines->all_ranks |= !ranks;
    ranges_add(&lines->ranks, ranks);
    if (lines->count++ >= MOST_LINES)
        return NULL;
    buffer_printf(&lines->text, "%s", lines->count > 1 ? "\n" : "");
    return &lines->text;
}

static void add_finding(struct report *job, enum kind kind, struct lines *lines, const char *title,
                        const char *fix)
{
    struct buffer ranks = {0};
    ranges_text(&ranks, &lines->ranks);
    if (lines->count > MOST_LINES)
        buffer_printf(&lines->text, "\nThere are %zu more; mpit-log show has them all.",
                      lines->count - MOST_LINES);
    if (lines->count)
        finding_add(job, kind,
                    (struct finding){.title = title,
                                     .ranks = lines->all_ranks ? ranks_all(job) : ranks.data,
                                     .evidence = buffer_text(&lines->text),
                                     .fix = fix,
                                     .lost_share = NAN});
    buffer_free(&ranks);
    buffer_free(&lines->text);
}

static bool is_users(const struct env_variable *variable)
{
    return variable->name && !variable->by_launcher && variable->use != USE_LAUNCHER &&
           !recorded_is_for_a_launcher(variable->name);
}

static bool is_librarys(const struct plugin *plugin, const char *name)
{
    return plugin_without_prefix(plugin, name) != name;
}

/* A script or a module that has settings for several other libraries means them to be ignored. */
static bool is_for_many_libraries(const struct report *job, const struct plugin *plugin)
{
    size_t others = 0;
    for (const struct library_prefix *each = library_prefixes; each->text; each++) {
        bool used = false;
        FOR_EACH (variable, job->environment) {
            used |= is_users(variable) && starts_with(variable->name, each->text) &&
                    !is_librarys(plugin, variable->name) && !recorded_is_for_tools(variable->name);
        }
        others += used;
    }
    return others > 1;
}

/* A job that stays on one host has no use for the site's choice of network, and one that still runs
 * may yet make the call that a setting is for. */
static bool may_rightly_be_unused(const struct report *job, const struct env_variable *variable)
{
    return recorded_names_a_place(variable->name) ||
           (job->jobs.rows->state == JOB_RUNNING && strstr(text_or(variable->why, ""), "call"));
}

static bool is_dead(const struct report *job, const struct env_variable *variable, bool expected)
{
    if (!is_users(variable) || !variable->value)
        return false;
    if (variable->use == USE_UNREAD && variable->nearest)
        return true;
    if (expected || recorded_is_for_optional_part(variable->name) ||
        recorded_is_for_tools(variable->name))
        return false;
    return variable->use == USE_UNREAD ||
           (variable->use == USE_UNUSED && !may_rightly_be_unused(job, variable)) ||
           (variable->use == USE_UNKNOWN && variable->nearest);
}

static bool tells_of_dead_setting(const struct note *note)
{
    return note->text && text_in_list("dead,misspelt,refused", text_or(note->kind, "")) &&
           !strstr(note->text, "can be bypassed");
}

static bool is_about(const struct note *note, const char *name)
{
    return starts_with(note->text, name) && note->text[strlen(name)] == ' ';
}

/* A note of the library's own variable knows better why it is dead than a row of its name does. */
static bool has_note(const struct report *job, const struct plugin *plugin, const char *name)
{
    FOR_EACH (note, job->notes) {
        if (same(note->kind, "dead") && tells_of_dead_setting(note) &&
            (is_about(note, name) || is_about(note, plugin_without_prefix(plugin, name))))
            return true;
    }
    return false;
}

static bool has_remedy(const struct report *job, enum kind kind, const char *name)
{
    FOR_EACH (remedy, job->remedies) {
        if (same(remedy->kind, kind_name(kind)) && same(remedy->name, name))
            return true;
    }
    return false;
}

static bool is_set(const struct report *job, const char *name)
{
    FOR_EACH (variable, job->environment) {
        if (same(variable->name, name))
            return true;
    }
    return false;
}

static void tell_of_variable(struct report *job, const struct plugin *plugin, struct lines *lines,
                             const struct env_variable *variable)
{
    char name[ENV_NAME_ROOM];
    const struct variable *present = NULL;
    if (variable->use == USE_UNREAD && is_librarys(plugin, variable->name) &&
        !variable_spelt(job, plugin, variable->name))
        variable_renamed(job, plugin, variable->name, &present);
    const char *meant =
        present && plugin_env_name(plugin, present, 0, name) ? name : variable->nearest;
    struct buffer *line = next_line(lines, variable->ranks);
    remedy_add(job, KIND_DEAD_SETTING, REMEDY_UNSET, variable->name, NULL);
    if (meant && !is_set(job, meant))
        remedy_add(job, KIND_DEAD_SETTING, REMEDY_SET, meant, variable->value);
    if (!line)
        return;
    buffer_printf(line, "%s %s", variable->name,
                  variable->use == USE_UNUSED            ? "was read, but not used"
                  : variable->use == USE_UNKNOWN         ? "was not seen to be read"
                  : job->jobs.rows->state == JOB_RUNNING ? "has not been read"
                                                         : "was never read");
    if (meant)
        buffer_printf(line, ". Did you mean %s?", meant);
    else if (variable->why && !starts_with(variable->why, "nothing"))
        buffer_printf(line, ": %s.", variable->why);
    else
        buffer_printf(line, ".");
}

/* Adds the remedies that would make the variable in a note count. */
static void meet_needs(struct report *job, const struct plugin *plugin, const struct note *note)
{
    char name[ENV_NAME_ROOM];
    struct needs needs = {0};
    text_part_or_empty(name, sizeof name, note->text, strcspn(note->text, " "));
    const struct variable *variable = variable_find(job, name);
    if (variable && variable->value)
        needs_of(&needs, job, plugin, variable, variable->value);
    for (const struct need *need = needs.rows; need < needs.rows + needs.count; need++) {
        if (need->strength != NEED_SOMETIMES && !same(need->variable->value, need->value) &&
            plugin_env_name(plugin, need->variable, 0, name) &&
            !has_remedy(job, KIND_DEAD_SETTING, name))
            remedy_add(job, KIND_DEAD_SETTING, REMEDY_SET, name, need->value);
    }
}

static void tell_of_note(struct report *job, const struct plugin *plugin, struct lines *lines,
                         const struct note *note)
{
    char name[ENV_NAME_ROOM];
    text_part_or_empty(name, sizeof name, note->text, strcspn(note->text, " "));
    if (has_remedy(job, KIND_DEAD_SETTING, name))
        return;
    struct buffer *line = next_line(lines, NULL);
    if (line)
        buffer_printf(line, "%s%s%s", same(note->kind, "refused") ? "mpit " : "", note->text,
                      *note->text && note->text[strlen(note->text) - 1] == '?' ? "" : ".");
    if (same(note->kind, "dead"))
        meet_needs(job, plugin, note);
}

static const char *settings_counted(struct report *job, size_t count)
{
    static const char *const words[] = {"No", "One", "Two", "Three", "Four", "Five", "Six"};
    return report_printf(job, "%s setting%s", count < COUNT_OF(words) ? words[count] : "Many",
                         count == 1 ? "" : "s");
}

static void list_if_unrecorded(struct report *job, enum kind kind)
{
    if (!job->software.count)
        unchecked_add(job, kind, "the environment was not recorded");
    else if (!job->variables.count)
        unchecked_add(job, kind, "the library's variables are not known");
}

void check_dead_setting(struct report *job)
{
    struct plugin plugin = plugin_find(job->jobs.rows->library_text);
    struct lines lines = {0};
    struct buffer unknown = {0};
    bool portable = is_for_many_libraries(job, &plugin);
    size_t doubtful = 0;
    FOR_EACH (variable, job->environment) {
        bool expected = portable && variable->name && !is_librarys(&plugin, variable->name);
        if (!is_dead(job, variable, expected)) {
            if (variable->use == USE_UNKNOWN && variable->value && is_users(variable) &&
                !recorded_is_for_optional_part(variable->name) &&
                !recorded_is_for_tools(variable->name) &&
                !text_in_list(unknown.data, variable->name))
                buffer_item(&unknown, ",", variable->name);
        } else if (!has_note(job, &plugin, variable->name) &&
                   !has_remedy(job, KIND_DEAD_SETTING, variable->name)) {
            tell_of_variable(job, &plugin, &lines, variable);
            doubtful += variable->use == USE_UNKNOWN;
        }
    }
    FOR_EACH (note, job->notes) {
        if (tells_of_dead_setting(note))
            tell_of_note(job, &plugin, &lines, note);
    }
    add_finding(job, KIND_DEAD_SETTING, &lines,
                report_printf(job, "%s %s nothing", settings_counted(job, lines.count),
                              doubtful ? "may have done" : "did"),
                "Correct or remove each. mpit-check finds such lines in a job script before it "
                "runs.");
    list_if_unrecorded(job, KIND_DEAD_SETTING);
    if (unknown.size)
        unchecked_add(job, KIND_DEAD_SETTING, "it is not known whether %.*s%s read",
                      (int)strcspn(unknown.data, ","), unknown.data,
                      strchr(unknown.data, ',') ? " and others were" : " was");
    buffer_free(&unknown);
}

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
    FOR_EACH (other, job->environment) {
        if (!same(other->name, first->name))
            continue;
        if (other < first || !is_users(other))
            return NULL;
        by_program &= are_whole_programs(job, other->ranks);
        int64_t more = ranks_with(other) - ranks_with(usual);
        usual = more > 0 || (!more && ranges_has(other->ranks, 0)) ? other : usual;
    }
    return by_program || has_remedy(job, KIND_DEAD_SETTING, first->name) ? NULL : usual;
}

static void tell_of_values(struct report *job, struct lines *lines,
                           const struct env_variable *usual)
{
    struct buffer *line = next_line(lines, "");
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
    struct buffer *line = next_line(lines, most ? buffer_text(&rest) : ranks);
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
    add_finding(job, KIND_SETTINGS_DIFFER, &lines,
                report_printf(job, "%s differ%s between ranks", settings_counted(job, lines.count),
                              lines.count == 1 ? "s" : ""),
                "Give every rank the same value.");
    if (!unchecked_if_partial(job, KIND_SETTINGS_DIFFER))
        list_if_unrecorded(job, KIND_SETTINGS_DIFFER);
}
