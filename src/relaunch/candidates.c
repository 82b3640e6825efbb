/* The list of candidates, and the launch line that a set of them makes. */
#include "launch/recorded.h"
#include "launch/remedy.h"
#include "model/value.h"
#include "relaunch/relaunch.h"
#include "util/base.h"
#include "vars/job-settings.h"
#include "vars/limit.h"
#include "vars/needs.h"
#include "vars/variable.h"

struct candidate candidate_begin(const struct relaunch *relaunch, enum origin origin)
{
    return (struct candidate){.origin = origin, .first = relaunch->text.remedies.count};
}

void candidate_add(struct relaunch *relaunch, enum remedy_action action, const char *name,
                   const char *value)
{
    report_add_copy(&relaunch->text, TABLE_remedies, &(struct remedy){NULL, action, name, value});
}

void relaunch_leave_out(struct relaunch *relaunch, const char *what, const char *why)
{
    report_add_copy(&relaunch->text, TABLE_unchecked, &(struct unchecked){what, why});
}

void relaunch_remedies(const struct relaunch *relaunch, uint64_t set, struct report *out)
{
    FOR_EACH (candidate, relaunch->candidates) {
        for (size_t i = 0; set & set_of(relaunch, candidate) && i < candidate->count; i++)
            *REPORT_ADD(out, remedies) = relaunch->text.remedies.rows[candidate->first + i];
    }
}

char **relaunch_command(struct relaunch *relaunch, uint64_t set)
{
    struct report own = {0};
    relaunch_remedies(relaunch, set, &own);
    char **command = remedies_apply(&relaunch->first.rows, relaunch->command, own.remedies.rows,
                                    own.remedies.count, NULL);
    report_free(&own);
    if (!command)
        exit(command_fail("out of memory"));
    return command;
}

bool candidates_conflict(const struct relaunch *relaunch, uint64_t a, uint64_t b)
{
    struct report first = {0}, second = {0};
    bool conflict = false;
    relaunch_remedies(relaunch, a, &first);
    relaunch_remedies(relaunch, b, &second);
    FOR_EACH (one, first.remedies) {
        FOR_EACH (other, second.remedies)
            conflict |= same(one->name, other->name);
    }
    report_free(&first);
    report_free(&second);
    return conflict;
}

static bool same_words(char **a, char **b)
{
    for (; *a && same(*a, *b); a++, b++)
        ;
    return !*a && !*b;
}

static bool is_new(struct relaunch *relaunch, const struct remedy *remedies, size_t count)
{
    bool *applied = calloc(count + 1, sizeof *applied);
    char **line =
        remedies_apply(&relaunch->first.rows, relaunch->command, remedies, count, applied);
    bool fresh = applied && line && !same_words(line, relaunch->command);
    for (size_t i = 0; fresh && i < count; i++)
        fresh = applied[i];
    FOR_EACH (earlier, relaunch->candidates) {
        char **other = relaunch_command(relaunch, set_of(relaunch, earlier));
        fresh = fresh && !same_words(line, other);
        free(other);
    }
    free(line);
    free(applied);
    return fresh;
}

bool candidate_offer(struct relaunch *relaunch, struct candidate candidate)
{
    struct report *text = &relaunch->text;
    struct buffer label = {0};
    const char *obstacle = NULL;
    candidate.count = text->remedies.count - candidate.first;
    const struct remedy *remedies = text->remedies.rows + candidate.first;
    for (size_t i = 0; i < candidate.count; i++) {
        const struct env_variable *row =
            job_environment_row(&relaunch->first.rows, remedies[i].name);
        buffer_item(&label, ", ", remedy_label(text, &remedies[i]));
        if (row && row->by_script)
            obstacle = report_printf(text, "the job's script sets %s itself", row->name);
    }
    candidate.label = report_text(text, buffer_text(&label));
    buffer_free(&label);
    bool fresh = is_new(relaunch, remedies, candidate.count);
    if (relaunch->candidates.count == MOST_CANDIDATES)
        obstacle = report_printf(text, "there can be only %d candidates", MOST_CANDIDATES);
    if (fresh && obstacle)
        relaunch_leave_out(relaunch, candidate.label, obstacle);
    if (fresh && !obstacle)
        relaunch->candidates.rows[relaunch->candidates.count++] = candidate;
    else
        text->remedies.count = candidate.first;
    return fresh && !obstacle;
}

/* The job's other names for the variable go, since libraries differ in which one wins. */
static void add_setting(struct relaunch *relaunch, const struct variable *variable,
                        const char *value)
{
    const struct report *job = &relaunch->first.rows;
    char name[ENV_NAME_ROOM];
    struct buffer spelt = {0};
    if (!plugin_env_name(&relaunch->plugin, variable, 0, name))
        return;
    value_for_environment(&spelt, variable, value);
    candidate_add(relaunch, REMEDY_SET, name, buffer_text(&spelt));
    buffer_free(&spelt);
    FOR_EACH (row, job->environment) {
        if (row->value && !same(row->name, name) &&
            job_variable_of(job, &relaunch->plugin, row->name) == variable)
            candidate_add(relaunch, REMEDY_UNSET, row->name, NULL);
    }
}

static int add_value(struct relaunch *relaunch, const struct variable *variable, const char *typed,
                     struct mpit_error *err)
{
    const struct report *job = &relaunch->first.rows;
    char value[VALUE_ROOM];
    struct needs needs;
    if (same(variable->effect, "constant"))
        return FAIL(err, "no setting changes %s", variable->name);
    /* A job lists only the components that it uses, so a run must tell whether others exist. */
    const struct mpit_limit *limit = PLUGIN_ROW(&relaunch->plugin, limits, variable->name);
    bool names_components = limit && limit->kind == MPIT_COMPONENTS;
    if (value_parse(variable, typed, value, err) < 0 ||
        (!names_components && limit_check(job, &relaunch->plugin, variable, value, err) < 0) ||
        limit_check_harm(&relaunch->plugin, variable, value, err) < 0)
        return -1;
    if (same(variable->value, value))
        return FAIL(err, "the job has that value already");
    add_setting(relaunch, variable, value);
    needs_of(&needs, job, &relaunch->plugin, variable, value);
    FOR_EACH (need, needs) {
        if (!same(need->variable->value, need->value))
            add_setting(relaunch, need->variable, need->value);
    }
    return 0;
}

int candidate_offer_value(struct relaunch *relaunch, struct candidate candidate,
                          const struct variable *variable, const char *name, const char *value,
                          struct mpit_error *err)
{
    const struct env_variable *row = job_environment_row(&relaunch->first.rows, name);
    int status = 0;
    if (variable)
        status = add_value(relaunch, variable, value, err);
    else if (row && (row->use == USE_UNREAD || row->use == USE_UNUSED))
        status = FAIL(err, "the first run did not use %s", name);
    else if (same(row ? row->value : getenv(name), value))
        status = FAIL(err, "the job has that value already");
    else
        candidate_add(relaunch, REMEDY_SET, name, value);
    if (status == 0)
        candidate_offer(relaunch, candidate);
    else
        relaunch->text.remedies.count = candidate.first;
    return status;
}

/* Any name that is not the library's stands for itself in the environment. */
static int offer_varied(struct relaunch *relaunch, const char *typed, struct mpit_error *err)
{
    const struct report *job = &relaunch->first.rows;
    const char *at = strchr(typed, '=');
    const char *name = report_printf(&relaunch->text, "%.*s", (int)(at - typed), typed);
    const char *bare = plugin_without_prefix(&relaunch->plugin, name);
    const struct variable *variable = variable_resolve(job, &relaunch->plugin, name, err);
    bool is_unlisted = plugin_set_has(&relaunch->plugin, relaunch->plugin.ops->unlisted, name);
    variable = is_unlisted && variable && !same(variable->name, bare) ? NULL : variable;
    if (!variable && variable_is_of_absent_component(job, bare)) {
        relaunch_leave_out(relaunch, typed, "the first run did not use that component");
        return 0;
    }
    if (!variable && !is_unlisted && !getenv(name) && !recorded_is_for_a_launcher(name) &&
        (bare != name || (*name >= 'a' && *name <= 'z' && strchr(name, '_'))))
        return -1;
    while (*at++) {
        struct buffer value = {0};
        struct mpit_error why;
        for (; *at && *at != ','; at++) {
            at += at[0] == '\\' && at[1] == ',';
            buffer_add(&value, at, 1);
        }
        if (candidate_offer_value(relaunch, candidate_begin(relaunch, FROM_USER), variable, name,
                                  buffer_text(&value), &why) < 0)
            relaunch_leave_out(relaunch,
                               report_printf(&relaunch->text, "%s=%s", name, buffer_text(&value)),
                               why.text);
        buffer_free(&value);
    }
    return 0;
}

int relaunch_list_candidates(struct relaunch *relaunch, struct mpit_error *err)
{
    FOR_EACH (typed, relaunch->varied) {
        if (offer_varied(relaunch, *typed, err) < 0)
            return -1;
    }
    if (!relaunch->only_varied) {
        relaunch_offer_removals(relaunch);
        relaunch_offer_findings(relaunch);
        relaunch_offer_bindings(relaunch);
        relaunch_offer_plugins(relaunch);
    }
    return relaunch->text.failed ? FAIL(err, "out of memory") : 0;
}
