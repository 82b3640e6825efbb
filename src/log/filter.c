#include "log/filter.h"

#include <ctype.h>
#include <fnmatch.h>
#include <math.h>
#include <pthread.h>

#include "launch/recorded.h"
#include "model/history.h"
#include "model/value.h"
#include "util/base.h"
#include "vars/job-settings.h"
#include "vars/variable.h"

#define STATES "running,finished,aborted,lost"

static double time_from_date(const char *typed)
{
    static const char *const forms[] = {"%Y-%m-%d", "%Y-%m-%d %H:%M", "%Y-%m-%d %H:%M:%S",
                                        "%Y-%m-%dT%H:%M", "%Y-%m-%dT%H:%M:%S"};
    struct tm parts;
    if (same(typed, "today") || same(typed, "yesterday")) {
        localtime_r(&(time_t){time(NULL)}, &parts);
        parts.tm_mday -= same(typed, "yesterday");
        parts.tm_hour = parts.tm_min = parts.tm_sec = 0;
        parts.tm_isdst = -1;
        return (double)mktime(&parts);
    }
    for (size_t i = 0; i < COUNT_OF(forms) && strspn(typed, "0123456789") == 4; i++) {
        parts = (struct tm){.tm_isdst = -1};
        const char *end = strptime(typed, forms[i], &parts);
        int month = parts.tm_mon;
        time_t made = mktime(&parts);
        if (end && !*end && parts.tm_mon == month) /* mktime() takes 30 February for March */
            return (double)made;
    }
    return NAN;
}

static double time_from(const char *option, const char *typed)
{
    double found = clock_wall() - text_read_age(typed);
    if (isnan(found) && isnan(found = time_from_date(typed)))
        command_misused("--%s takes a date, such as 2025-03-01, '2025-03-01 14:05' or today, or an "
                        "age, such as 90m, 12h, 30d or 2w; not '%s'",
                        option, typed);
    return found;
}

void filter_check(struct filter *filter)
{
    filter->earliest = filter->since ? time_from("since", filter->since) : -INFINITY;
    filter->latest = filter->before ? time_from("before", filter->before) : INFINITY;
    for (const char *at = filter->states; at;) {
        char state[16];
        size_t length = strcspn(at, ",");
        text_part_or_empty(state, sizeof state, at, length);
        if (!text_in_list(STATES, state))
            command_misused(
                "there is no state '%.*s'; there are running, finished, aborted and lost",
                (int)length, at);
        at = at[length] ? at + length + 1 : NULL;
    }
    if (filter->program && !*filter->program)
        command_misused("--program needs a name");
    FOR_EACH (setting, filter->settings) {
        size_t length = strcspn(*setting, "=");
        if (!length || length >= ENV_NAME_ROOM)
            command_misused("--setting takes NAME or NAME=VALUE, not '%.200s'", *setting);
    }
}

bool filter_is_empty(const struct filter *filter)
{
    return !filter->program && !filter->states && !filter->since && !filter->before &&
           !filter->settings.count;
}

unsigned filter_parts(const struct filter *filter)
{
    unsigned parts = PART_JOB;
    FOR_EACH (setting, filter->settings)
        parts |= PART_SET_VARIABLES | PART_CHANGES | (recorded_name(*setting) ? PART_CONTEXT : 0);
    return parts;
}

/* Any word counts, so that `python3 train.py` is found by its script. */
static bool runs_program(const char *command, const char *pattern)
{
    char *words = strdup(text_or(command, "")), *rest = words;
    bool found = false;
    for (char *word; !found && (word = strsep(&rest, " '"));) {
        const char *slash = strrchr(word, '/');
        found = *word &&
                (fnmatch(pattern, word, 0) == 0 || (slash && fnmatch(pattern, slash + 1, 0) == 0));
    }
    free(words);
    return found;
}

/* Looking a plugin up costs as much as reading a log, and most logs are of a few libraries. */
static struct plugin plugin_of(const struct job *job)
{
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    static struct {
        char *library_text;
        struct plugin plugin;
    } seen[16];
    static size_t count;
    const char *text = text_or(job->library_text, "");
    size_t place = 0;
    pthread_mutex_lock(&lock);
    while (place < COUNT_OF(seen) && !same(seen[place].library_text, text))
        place++;
    if (place == COUNT_OF(seen)) {
        place = count++ % COUNT_OF(seen);
        free(seen[place].library_text);
        seen[place].library_text = strdup(text);
        seen[place].plugin = plugin_find(text);
    }
    struct plugin plugin = seen[place].plugin;
    pthread_mutex_unlock(&lock);
    return plugin;
}

static bool is_value(const struct variable *variable, const char *value, const char *typed)
{
    char parsed[VALUE_ROOM];
    return !typed || same(value, typed) ||
           (value_parse(variable, typed, parsed, NULL) == 0 && same(value, parsed));
}

static bool was_changed_to(const struct report *job, const struct variable *variable,
                           const char *typed)
{
    FOR_EACH (setting, job->settings) {
        const struct change *change = history_change(job, setting->change);
        if (change && same(setting->name, variable->name) && outcome_took_effect(change->outcome) &&
            is_value(variable, setting->value, typed))
            return true;
    }
    return false;
}

static bool has_setting(const struct report *job, const char *typed)
{
    char name[ENV_NAME_ROOM];
    size_t length = strcspn(typed, "=");
    const char *value = typed[length] ? typed + length + 1 : NULL;
    text_part_or_empty(name, sizeof name, typed, length);
    FOR_EACH (row, job->environment) {
        if (row->value && recorded_name(typed) && variable_matches(row->name, name) &&
            (!value || same(row->value, value)))
            return true;
    }
    struct plugin plugin = plugin_of(job->jobs.rows);
    const char *pattern = plugin_without_prefix(&plugin, name);
    FOR_EACH (variable, job->set_variables) {
        if (!variable->name ||
            !(variable_matches(plugin_without_prefix(&plugin, variable->name), pattern) ||
              variable_matches(variable->name, name)))
            continue;
        if ((job_was_given(&plugin, variable) && is_value(variable, variable->value, value)) ||
            was_changed_to(job, variable, value))
            return true;
    }
    return false;
}

bool filter_passes_row(const struct filter *filter, const struct job *row)
{
    return (!filter->states || text_in_list(filter->states, job_state_word(row->state))) &&
           (!filter->since || row->started >= filter->earliest) &&
           (!filter->before || row->started < filter->latest) &&
           (!filter->program || runs_program(row->command, filter->program));
}

bool filter_passes(const struct filter *filter, const struct report *job)
{
    if (!filter_passes_row(filter, job->jobs.rows))
        return false;
    FOR_EACH (setting, filter->settings) {
        if (!has_setting(job, *setting))
            return false;
    }
    return true;
}
