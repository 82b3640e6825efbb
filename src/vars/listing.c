#include "vars/listing.h"

#include <inttypes.h>

#include "model/history.h"
#include "model/json.h"
#include "model/value.h"
#include "util/base.h"
#include "util/command.h"
#include "vars/audit.h"
#include "vars/inspect.h"
#include "vars/listing-sources.h"
#include "vars/readings.h"
#include "vars/variable.h"

enum { VALUE_WIDTH = 32 };

static const struct listing *asked;
static const struct variable *named; /* the variable that the pattern spells, if there is one */

/* A job-wide change has replaced what every rank started with. */
static void apply_changes(struct report *report)
{
    struct report in_force = {0};
    history_in_force(report, (struct history_scope){0}, &in_force);
    FOR_EACH (variable, report->variables) {
        const struct setting *changed = history_setting(&in_force, variable->name);
        if (!changed)
            continue;
        variable->value = report_text(report, changed->value);
        variable->source = report_printf(report, "change %" PRId64, changed->change);
        FOR_EACH (own, report->rank_values)
            own->name = same(own->name, variable->name) ? NULL : own->name;
    }
    report_free(&in_force);
}

static void prepare(struct subject *subject, const struct listing *listing)
{
    struct report *report = &subject->report;
    asked = listing;
    /* Loading a library can take longer than all the rest, so a plain listing of a job does not. */
    if (asked->why || asked->changed || asked->json)
        inspect_defaults(report, &subject->plugin, asked->why || asked->changed || !subject->job);
    effect_fill(report, &subject->plugin);
    apply_changes(report);
}

static bool has_word(const char *text)
{
    return text && strcasestr(text, asked->pattern);
}

static bool name_is_wanted(const char *name)
{
    return strpbrk(asked->pattern, "*?[") ? variable_matches(name, asked->pattern) : has_word(name);
}

static bool is_changed(const struct subject *subject, const struct variable *variable)
{
    const struct plugin *plugin = &subject->plugin;
    if (subject->job && !asked->pattern && same(variable->source, "environment") &&
        plugin_set_has(plugin, plugin->ops->launcher_names,
                       plugin_without_prefix(plugin, variable->name)))
        return false;
    FOR_EACH (own, subject->report.rank_values) {
        if (same(own->name, variable->name))
            return true;
    }
    if (subject->source && strchr(text_or(variable->source, ""), ';')) /* ranks differ */
        return true;
    if (variable->default_value && variable->value)
        return !same(variable->value, variable->default_value);
    return variable->source && !same(variable->source, "default");
}

static bool fits_pattern(const struct subject *subject, const struct variable *variable)
{
    if (!asked->pattern || variable == named || name_is_wanted(variable->name) ||
        (!named && (has_word(variable->description) || has_word(variable->category))))
        return true;
    FOR_EACH (other, subject->report.variables) {
        if (other->synonym_of && same(other->synonym_of, variable->name) &&
            name_is_wanted(other->name))
            return true;
    }
    return false;
}

static void add_row(struct text_table *table, const struct subject *subject,
                    const struct variable *variable)
{
    struct buffer others = {0};
    struct phrase value = value_describe(variable, variable->value);
    if (strlen(value.s) > VALUE_WIDTH)
        memcpy(value.s + VALUE_WIDTH - 3, "...", 4);
    vars_other_ranks(&others, subject, variable);
    text_table_cell(table, variable->name);
    text_table_cell(table, value.s);
    text_table_cell(table, variable->effect);
    text_table_cell(table, variable->evidence);
    text_table_cellf(table, "%s%s%s", text_or(variable->source, "-"), others.size ? "; but " : "",
                     buffer_text(&others));
    buffer_free(&others);
}

/* The rows so far, and the lines that go below them. */
struct page {
    struct text_table table, below;
    json_t *array;
    size_t fitting;
};

static void add_summary(struct text_table *table, const struct subject *subject, size_t shown,
                        size_t known)
{
    const char *plural = shown == 1 ? "" : "s";
    if (!subject->source && (shown || !source_of_name(text_or(asked->pattern, ""))))
        text_table_line(table, STYLE_PLAIN,
                        "%zu variable%s of %s %s, %s%s; %zu with a known effect (%s)", shown,
                        plural, subject->plugin.library, subject->plugin.version,
                        subject->job ? "in job " : "with no job", text_or(subject->job, ""), known,
                        text_percent(shown ? (double)known / (double)shown : -1).s);
    else if (shown)
        text_table_line(table, STYLE_PLAIN, "%zu variable%s of %s %s, from %s", shown, plural,
                        subject->plugin.library, subject->plugin.version,
                        subject->report.jobs.rows->library_path);
    FOR_EACH (note, subject->report.notes) {
        if (same(note->kind, "crash") || same(note->kind, "dead") || same(note->kind, "misspelt"))
            text_table_line(table, STYLE_WARNING, "note: %s", note->text);
    }
}

static void add_subject(struct page *page, struct subject *subject)
{
    size_t shown = 0, known = 0;
    FOR_EACH (variable, subject->report.variables) {
        if (variable->synonym_of || !fits_pattern(subject, variable))
            continue;
        page->fitting++;
        if ((asked->effect && !same(variable->effect, asked->effect)) ||
            (asked->changed && !is_changed(subject, variable)))
            continue;
        shown++;
        known += variable->evidence != NULL;
        if (asked->json)
            json_array_append_new(page->array, vars_json(subject, variable));
        else
            add_row(&page->table, subject, variable);
    }
    if (!subject->job && !asked->json && !subject->source) {
        audit_environment(&subject->report, &subject->plugin);
        audit_values(&subject->report, &subject->plugin);
    }
    add_summary(&page->below, subject, shown, known);
}

static const struct variable *resolve(const struct subject *subject, const char *name,
                                      struct mpit_error *err)
{
    struct mpit_error slip;
    const struct variable *variable =
        variable_resolve(&subject->report, &subject->plugin, name, err);
    if (!variable && subject->source &&
        source_judge_unlisted(subject->source, &subject->report, name, &slip) == SOURCE_MISSPELT)
        *err = slip;
    return variable;
}

/* Loading one takes a moment, which is saved if the pattern is for something else. If it is for
 * this source, `err` gets what to say should nothing fit. */
static void add_source(struct page *page, const struct variable_source *source,
                       const struct subject *of, struct mpit_error *err)
{
    struct subject subject = {0};
    struct mpit_error why;
    const struct variable_source *meant = asked->pattern ? source_of_name(asked->pattern) : NULL;
    if (source->program ||
        (meant != source && (meant || named || !source_copy(source, &of->report))))
        return;
    if (subject_of_source(&subject, source, of, &why) == 0) {
        const struct variable *named_in_mpi = named;
        named = meant ? variable_spelt(&subject.report, &subject.plugin, asked->pattern) : NULL;
        add_subject(page, &subject);
        if (meant && !strpbrk(asked->pattern, "*?["))
            resolve(&subject, asked->pattern, err);
        named = named_in_mpi;
    } else if (meant) {
        *err = why;
    } else if (asked->json) {
        command_fail("the variables of %s are not listed: %s", source->name, why.text);
    } else {
        text_table_line(&page->below, STYLE_WARNING, "note: the variables of %s are not listed: %s",
                        source->name, why.text);
    }
    report_free(&subject.report);
}

int listing_variables(struct subject *subject, const struct listing *listing)
{
    struct page page = {.array = json_array()};
    struct mpit_error err;
    prepare(subject, listing);
    error_set(&err, "no variable of %s matches '%s'", subject->plugin.library,
              text_or(asked->pattern, ""));
    if (asked->pattern)
        named = variable_resolve(&subject->report, &subject->plugin, asked->pattern,
                                 strpbrk(asked->pattern, "*?[") ? NULL : &err);
    text_table_columns(&page.table, "NAME|VALUE|EFFECT|EVIDENCE|FROM");
    add_subject(&page, subject);
    for (const struct variable_source *const *each = variable_sources; *each; each++)
        add_source(&page, *each, subject, &err);
    text_table_end_columns(&page.table);
    text_table_gap(&page.table);
    buffer_add(&page.table.lines, page.below.lines.data, page.below.lines.size);
    if (asked->json)
        json_print(json_incref(page.array), false);
    else if (page.fitting)
        text_table_print(&page.table, stdout);
    json_decref(page.array);
    text_table_free(&page.table);
    text_table_free(&page.below);
    return page.fitting || !asked->pattern ? EXIT_DONE : command_fail("%s", err.text);
}

int listing_pvars(const struct subject *subject, const struct listing *listing,
                  const struct report *readings)
{
    struct text_table table = {0};
    json_t *array = json_array();
    struct text_table values = {0};
    struct reading_filter all = {NULL, UNKNOWN};
    bool has_readings = readings->spreads.count;
    asked = listing;
    readings_begin_table(&values, all);
    text_table_columns(&table, "NAME|CLASS|TYPE|BOUND TO|USE");
    FOR_EACH (pvar, subject->report.pvars) {
        if (asked->pattern && !name_is_wanted(pvar->name) && !has_word(pvar->description))
            continue;
        json_t *row = json_row(TABLE_pvars, pvar);
        json_array_append_new(array, row);
        if (has_readings) {
            json_object_set_new(row, "readings", json_array());
            readings_as_json(json_object_get(row, "readings"), readings, pvar, all);
            readings_as_cells(&values, readings, pvar, all);
        }
        text_table_cell(&table, pvar->name);
        text_table_cell(&table, pvar->class);
        text_table_cell(&table, pvar->type);
        text_table_cell(&table, pvar->binding);
        if (pvar->unusable)
            text_table_cellf(&table, "none: %s", pvar->unusable);
        else
            text_table_cellf(&table, "read%s%s", pvar->continuous ? "" : ", start, stop",
                             pvar->read_only ? "" : ", reset");
    }
    text_table_end_columns(&table);
    if (has_readings) {
        text_table_gap(&table);
        text_table_end_columns(&values);
        buffer_add(&table.lines, values.lines.data, values.lines.size);
    }
    text_table_free(&values);
    size_t shown = json_array_size(array);
    if (asked->json)
        json_print(json_incref(array), false);
    else if (shown)
        text_table_print(&table, stdout);
    json_decref(array);
    text_table_free(&table);

    const struct plugin *plugin = &subject->plugin;
    if (!subject->report.pvars.count)
        text_table_line(&table, STYLE_PLAIN, "%s %s has no performance variables: %s",
                        plugin->library, plugin->version,
                        text_or(plugin->ops->why_no_pvars, "MPI_T lists none"));
    else if (!shown)
        return command_fail("no performance variable matches '%s'", asked->pattern);
    text_table_print(&table, asked->json ? stderr : stdout);
    return EXIT_DONE;
}

int listing_why(struct subject *subject, const struct listing *listing)
{
    struct mpit_error err;
    struct text_table table = {0};
    static struct subject below;
    const struct variable_source *source = source_of_name(listing->why);
    prepare(subject, listing);
    if (source && !source->program && !resolve(subject, asked->why, &err)) {
        if (subject_of_source(&below, source, subject, &err) < 0)
            return command_fail("%s", err.text);
        subject = &below;
    }
    const struct variable *variable = resolve(subject, asked->why, &err);
    if (!variable)
        return command_fail("%s", err.text);
    if (!subject->source)
        measured_load(&subject->measured, &subject->plugin, subject->report.jobs.rows);
    if (asked->json) {
        json_t *object = vars_json(subject, variable);
        json_object_set_new(object, "why", json_text(vars_effect(subject, variable).why));
        json_print(json_pack("[o]", object), false);
    } else {
        vars_why(&table, subject, variable);
        text_table_print(&table, stdout);
    }
    return EXIT_DONE;
}
