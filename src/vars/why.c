#include "vars/why.h"

#include <inttypes.h>
#include <stdlib.h>

#include "model/json.h"
#include "util/base.h"
#include "vars/needs.h"
#include "vars/variable.h"

enum { TEXT_WIDTH = 84 };

static int by_number(const void *a, const void *b)
{
    return (*(const int64_t *)a > *(const int64_t *)b) -
           (*(const int64_t *)a < *(const int64_t *)b);
}

/* Lists the ranks that share a row's value, unless an earlier row has listed them. */
static void add_ranks_like(struct buffer *out, const struct report *report,
                           const struct variable *variable, const struct rank_value *first)
{
    struct buffer ranks = {0};
    FOR_EACH (other, report->rank_values) {
        if (!same(other->name, first->name) || !same(other->value, first->value))
            continue;
        if (other < first)
            return;
        buffer_add(&ranks, &other->rank, sizeof other->rank);
    }
    size_t count = ranks.size / sizeof(int64_t);
    if (count) {
        qsort(ranks.data, count, sizeof(int64_t), by_number);
        buffer_printf(out, "%s%s on rank%s ", out->size ? "; " : "",
                      value_describe(variable, first->value).s, count > 1 ? "s" : "");
        text_ranges(out, (const int64_t *)(void *)ranks.data, count);
    }
    buffer_free(&ranks);
}

void vars_other_ranks(struct buffer *out, const struct subject *subject,
                      const struct variable *variable)
{
    FOR_EACH (own, subject->report.rank_values) {
        if (same(own->name, variable->name))
            add_ranks_like(out, &subject->report, variable, own);
    }
}

/* One labelled entry, wrapped at spaces. It empties the buffer, and adds nothing for an empty one.
 */
static void entry(struct text_table *table, const char *label, struct buffer *text)
{
    for (const char *at = buffer_text(text); *(at += strspn(at, " \n")); label = "") {
        size_t length = strcspn(at, "\n");
        const char *space = length > TEXT_WIDTH ? memrchr(at, ' ', TEXT_WIDTH) : NULL;
        length = space ? (size_t)(space - at) : length;
        text_table_line(table, STYLE_PLAIN, "  %-12s %.*s", label, (int)length, at);
        at += length;
    }
    buffer_free(text);
}

static void add_value(struct buffer *out, const struct variable *variable, const char *value)
{
    bool is_string = same(variable->type, "string") && value && *value;
    buffer_printf(out, "%s", is_string ? value : value_describe(variable, value).s);
}

static void facts(struct text_table *table, const struct subject *subject,
                  const struct variable *variable)
{
    struct buffer text = {0};
    buffer_printf(&text, "%s", text_or(variable->description, ""));
    entry(table, "about", &text);
    add_value(&text, variable, variable->value);
    if (variable->source)
        buffer_printf(&text, ", from: %s", variable->source);
    entry(table, "value", &text);
    vars_other_ranks(&text, subject, variable);
    entry(table, "other ranks", &text);
    add_value(&text, variable, variable->default_value);
    entry(table, "default", &text);
    choices_describe(&text, variable);
    entry(table, "legal values", &text);
    if (subject->source)
        buffer_printf(&text, "%s", text_or(variable->type, "unknown"));
    else
        buffer_printf(
            &text,
            "%s. In MPI_T its scope is %s, its binding is %s, its verbosity is %s, and its "
            "category is %s.",
            text_or(variable->type, "unknown"), text_or(variable->scope, "unknown"),
            text_or(variable->binding, "unknown"), text_number(variable->verbosity).s,
            text_or(variable->category, "none"));
    entry(table, "type", &text);
    FOR_EACH (other, subject->report.variables) {
        if (same(other->synonym_of, variable->name))
            buffer_item(&text, ", ", other->name);
    }
    entry(table, "also called", &text);
}

static void add_evidence(struct buffer *out, const struct subject *subject,
                         struct known_effect finding)
{
    if (!finding.evidence)
        buffer_printf(out, "There is none. mpit-probe may find some.");
    else if (same(finding.evidence, "rule"))
        buffer_printf(out, "Known from %s's source%s%s.", subject->plugin.library,
                      finding.source ? ": " : "", text_or(finding.source, ""));
    else if (same(finding.evidence, "measured"))
        buffer_printf(out, "Measured by mpit-probe.");
    else
        buffer_printf(out, "The library says so through MPI_T.");
}

static void add_measurement(struct buffer *out, unsigned seen)
{
    enum { READS = SEEN_INIT | SEEN_COMM | SEEN_OBJECTS | SEEN_SETUP | SEEN_CALLS | SEEN_FINALIZE };
    static const struct {
        unsigned mark;
        const char *text;
    } marks[] = {
        {SEEN_INIT, "in MPI_Init"},
        {SEEN_COMM, "when a communicator is made or freed"},
        {SEEN_OBJECTS, "when a window or a file is opened or closed"},
        {SEEN_SETUP, "on the first use of a call"},
        {SEEN_CALLS, "during calls"},
        {SEEN_FINALIZE, "in MPI_Finalize"},
        {SEEN_REFUSED, "The library refused a change after MPI_Init."},
        {SEEN_SAFE, "Results stayed right when it was changed in a running job."},
        {SEEN_HARM, "Changing it broke a running job."},
        {SEEN_CRASH, "The job that watched it crashed."},
    };
    if (!seen)
        buffer_printf(out, "It was never read while mpit-probe watched it.");
    for (size_t i = 0; i < COUNT_OF(marks); i++) {
        if (!(seen & marks[i].mark))
            continue;
        seen &= ~marks[i].mark;
        bool is_read = marks[i].mark & READS, is_last = !(seen & READS);
        const char *before = !out->size ? (is_read ? "It is read " : "")
                             : !is_read ? " "
                             : is_last  ? ", and "
                                        : ", ";
        buffer_printf(out, "%s%s%s", before, marks[i].text, is_read && is_last ? "." : "");
    }
}

static void evidence(struct text_table *table, const struct subject *subject,
                     const struct variable *variable, struct known_effect finding)
{
    struct buffer text = {0};
    buffer_printf(&text, "%s. It %s.", effect_name(finding.effect), finding.why);
    entry(table, "effect", &text);
    add_evidence(&text, subject, finding);
    entry(table, "evidence", &text);
    const struct measurement *taken = measured_find(&subject->measured, variable->name);
    if (taken)
        add_measurement(&text, taken->seen);
    entry(table, "measured", &text);
}

static void conditions(struct text_table *table, const struct subject *subject,
                       const struct variable *variable)
{
    const struct plugin *plugin = &subject->plugin;
    struct buffer text = {0};
    struct needs needs;
    needs_of(&needs, &subject->report, plugin, variable, NULL);
    for (const struct need *need = needs.rows; need < needs.rows + needs.count; need++)
        buffer_printf(&text, "%s must be %s%s. It is now %s.\n", need->variable->name,
                      value_describe(need->variable, need->value).s,
                      need->strength == NEED_SOMETIMES ? " in some jobs" : "",
                      value_describe(need->variable, need->variable->value).s);
    if (needs.count)
        buffer_printf(&text, "mpit-set and mpit-run set what is needed for you.\n");
    const struct mpit_parameter *parameter = plugin_parameter(plugin, variable->name, NULL);
    if (parameter && parameter->read_by)
        buffer_printf(&text,
                      *parameter->read_by ? "It is used only by these algorithms: %s."
                                          : "No algorithm uses it.%s",
                      parameter->read_by);
    entry(table, "needs", &text);

    struct choice choice;
    for (const char *at = variable->choices; choice_next(&at, &choice);) {
        const struct mpit_restriction *row =
            plugin_restriction(plugin, variable->name, choice.name);
        if (row && row->conditions & MPIT_NEVER)
            buffer_printf(&text, "%s %s.\n", choice.name, text_or(row->why, "is not safe"));
        for (unsigned bit = MPIT_NEVER << 1; row && bit && bit <= row->conditions; bit <<= 1) {
            if (row->conditions & bit)
                buffer_printf(&text, "%s needs %s.\n", choice.name, condition_describe(bit));
        }
    }
    entry(table, "limits", &text);

    const struct mpit_algorithm *algorithm = plugin_algorithm(plugin, variable->name, NULL);
    if (algorithm && algorithm->overridden_by)
        buffer_printf(&text, "%s takes precedence when it is set.", algorithm->overridden_by);
    entry(table, "overridden", &text);
}

static bool env_name(const struct subject *subject, const struct variable *variable,
                     char env[ENV_NAME_ROOM])
{
    return subject->source ? text_copy(env, ENV_NAME_ROOM, variable->name)
                           : plugin_env_name(&subject->plugin, variable, 0, env);
}

struct known_effect vars_effect(const struct subject *subject, const struct variable *variable)
{
    if (subject->source)
        return (struct known_effect){MPIT_BEFORE_INIT, "rule",
                                     "is read from the environment, as the library starts", NULL};
    return effect_of(&subject->plugin, &subject->measured, variable);
}

static void how_to_set(struct text_table *table, const struct subject *subject,
                       const struct variable *variable, enum mpit_effect effect)
{
    struct buffer text = {0};
    char env[ENV_NAME_ROOM];
    if (effect == MPIT_CONSTANT)
        return;
    if (effect >= MPIT_NEW_COMM)
        buffer_printf(&text, "mpit-set %s=VALUE", variable->name);
    entry(table, "set now", &text);
    if (!env_name(subject, variable, env))
        return;
    buffer_printf(&text, "mpit-run -s %s=VALUE -- ...\nor, without mpit, export %s=VALUE",
                  variable->name, env);
    entry(table, "at launch", &text);
}

void vars_why(struct text_table *table, const struct subject *subject,
              const struct variable *variable)
{
    struct known_effect finding = vars_effect(subject, variable);
    text_table_line(table, STYLE_HEADING, "%s, in %s %s", variable->name, subject->plugin.library,
                    subject->plugin.version);
    facts(table, subject, variable);
    text_table_gap(table);
    evidence(table, subject, variable, finding);
    conditions(table, subject, variable);
    how_to_set(table, subject, variable, finding.effect);
}

json_t *vars_json(const struct subject *subject, const struct variable *variable)
{
    json_t *object = json_row(TABLE_variables, variable), *choices = json_array(),
           *synonyms = json_array(), *ranks = json_array();
    struct choice choice;
    for (const char *at = variable->choices; choice_next(&at, &choice);)
        json_array_append_new(choices, json_pack("{sI so}", "value", (json_int_t)choice.number,
                                                 "name", json_text(choice.name)));
    FOR_EACH (other, subject->report.variables) {
        if (other->synonym_of && same(other->synonym_of, variable->name))
            json_array_append_new(synonyms, json_text(other->name));
    }
    FOR_EACH (own, subject->report.rank_values) {
        if (same(own->name, variable->name))
            json_array_append_new(ranks, json_pack("{sI so}", "rank", (json_int_t)own->rank,
                                                   "value", json_value(variable, own->value)));
    }
    char env[ENV_NAME_ROOM];
    json_object_del(object, "synonym_of");
    json_object_set_new(object, "value", json_value(variable, variable->value));
    json_object_set_new(
        object, "value_name",
        json_text(value_name(variable, variable->value, &choice) ? choice.name : NULL));
    json_object_set_new(object, "default_value", json_value(variable, variable->default_value));
    json_object_set_new(object, "choices", choices);
    json_object_set_new(object, "synonyms", synonyms);
    json_object_set_new(object, "rank_values", ranks);
    json_object_set_new(object, "environment",
                        json_text(env_name(subject, variable, env) ? env : NULL));
    json_object_set_new(object, "library", json_text(subject->plugin.library));
    return object;
}
