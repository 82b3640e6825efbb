/* mpit-log diff */
#include <math.h>

#include "client/describe.h"
#include "client/job.h"
#include "log/causes-print.h"
#include "log/log.h"
#include "log/moved.h"
#include "log/timing.h"
#include "model/json.h"
#include "model/value.h"
#include "util/base.h"

#define PARTS                                                                                      \
    (PART_COUNTERS | PART_VARIABLES | PART_CHANGES | PART_CHANGE_SAMPLES | PART_NOTES |            \
     PART_CONTEXT | PART_HOSTS | PART_SITES | PART_CALL_SIZES)

struct diff {
    struct side sides[2];
    struct differences found;
    struct causes causes;
    struct moved moved[MOVED_WAYS];
    struct timing timing;
};

static bool has_variables(const struct diff *diff)
{
    return diff->sides[0].job.variables.count && diff->sides[1].job.variables.count;
}

static void show_fact(struct text_table *table, const char *label, const char *a, const char *b)
{
    text_table_cell(table, label);
    text_table_cell(table, a);
    text_table_cell(table, b);
}

/* Long text gets a line for each job, and only if it differs. */
static void show_long_fact(struct text_table *table, const char *label, const char *a,
                           const char *b)
{
    if (same(a, b))
        return;
    text_table_line(table, STYLE_PLAIN, "%s of A: %s", label, text_or(a, "-"));
    text_table_line(table, STYLE_PLAIN, "%s of B: %s", label, text_or(b, "-"));
}

static void show_facts(struct text_table *table, const struct report *first,
                       const struct report *second)
{
    const struct job *a = first->jobs.rows, *b = second->jobs.rows;
    struct buffer hosts[2] = {0};
    text_table_columns(table, "|A|B");
    show_fact(table, "job", a->id, b->id);
    show_fact(table, "state", job_state_word(a->state), job_state_word(b->state));
    show_fact(table, "started", text_date(a->started).s, text_date(b->started).s);
    show_fact(table, "library", describe_library(a).s, describe_library(b).s);
    show_fact(table, "ranks", describe_size(a).s, describe_size(b).s);
    show_fact(table, "time", text_duration(job_seconds(a)).s, text_duration(job_seconds(b)).s);
    show_fact(table, "in MPI", text_percent(job_mpi_share(first)).s,
              text_percent(job_mpi_share(second)).s);
    text_table_end_columns(table);
    describe_hosts(&hosts[0], first);
    describe_hosts(&hosts[1], second);
    show_long_fact(table, "command", a->command, b->command);
    show_long_fact(table, "library", a->library_path, b->library_path);
    show_long_fact(table, "hosts", hosts[0].data, hosts[1].data);
    buffer_free(&hosts[0]);
    buffer_free(&hosts[1]);
}

static bool has_note(const struct report *job, const struct note *wanted)
{
    FOR_EACH (note, job->notes) {
        if (same(note->text, wanted->text))
            return true;
    }
    return false;
}

/* A setting that differs may have been dead all along. Notes of what was set are not repeated. */
static void show_notes(struct text_table *table, const struct diff *diff)
{
    for (int side = 0; side < 2; side++) {
        FOR_EACH (note, diff->sides[side].job.notes) {
            bool shared = has_note(&diff->sides[!side].job, note);
            if (!text_in_list("launch,environment", note->kind) && !(shared && side))
                text_table_line(table, STYLE_WARNING, "note on %s: %s",
                                shared ? "both"
                                : side ? "B"
                                       : "A",
                                text_or(note->text, ""));
        }
    }
}

static void show_presence(struct text_table *table, const struct diff *diff)
{
    size_t only[2] = {0}, renamed = 0;
    FOR_EACH (row, diff->found) {
        only[!row->side[0].name] += row->kind == DIFFERENT_PRESENCE;
        renamed += row->kind == DIFFERENT_NAME;
    }
    if (only[0] || only[1] || renamed)
        text_table_line(table, STYLE_PLAIN,
                        "variables only in A: %zu, only in B: %zu, renamed: %zu; --json names them",
                        only[0], only[1], renamed);
}

static void show_timing(struct text_table *table, const struct timing *timing)
{
    if (!timing->count)
        return;
    text_table_gap(table);
    text_table_columns(table, "FUNCTION|>CALLS IN A|>IN B|>TIME PER CALL IN A|>IN B|");
    FOR_EACH (timed, *timing) {
        text_table_cell(table, timed->name);
        text_table_cell(table, text_count(timed->side[0].calls).s);
        text_table_cell(table, text_count(timed->side[1].calls).s);
        text_table_cell(table, timing_per_call(&timed->side[0]).s);
        text_table_cell(table, timing_per_call(&timed->side[1]).s);
        text_table_cell(table, timing_verdict(timed).s);
    }
    text_table_end_columns(table);
}

/* The claim needs both jobs' settings, wherever they were made. */
static void show_sameness(struct text_table *table, const struct diff *diff)
{
    bool differs = false;
    FOR_EACH (cause, diff->causes)
        differs |= !cause->is_measured && cause->kind != CAUSE_CHANGE &&
                   cause->kind != CAUSE_SOFTWARE && cause->kind != CAUSE_DEFAULT;
    if (differs && has_variables(diff))
        return;
    text_table_gap(table);
    text_table_line(
        table, STYLE_PLAIN, "%s",
        !has_variables(diff)
            ? "Settings and defaults cannot be compared: a job did not list its variables."
        : diff->sides[0].job.software.count && diff->sides[1].job.software.count
            ? "The launch settings are the same, as far as they were compared; see below."
            : "The settings that MPI_T shows are the same. The others were not compared; see "
              "below.");
}

static void print_text(const struct diff *diff)
{
    struct text_table table = {0};
    const struct report *a = &diff->sides[0].job, *b = &diff->sides[1].job;
    show_facts(&table, a, b);
    show_sameness(&table, diff);
    if (diff->causes.count) {
        text_table_gap(&table);
        text_table_line(&table, STYLE_HEADING, "What differs, likeliest causes first:");
    }
    causes_describe(&table, &diff->causes, CAUSE_PLACEMENT, CAUSE_DEAD);
    show_notes(&table, diff);
    if (!causes_describe(&table, &diff->causes, CAUSE_DEFAULT, CAUSE_DEFAULT) &&
        has_variables(diff)) {
        text_table_gap(&table);
        text_table_line(&table, STYLE_PLAIN, "No default is known to differ.");
    }
    show_presence(&table, diff);
    for (enum moved_by by = 0; by < MOVED_WAYS; by++)
        moved_describe(&table, &diff->moved[by], by,
                       fmax(job_seconds(a->jobs.rows), job_seconds(b->jobs.rows)));
    show_timing(&table, &diff->timing);
    causes_describe_not_compared(&table, &diff->causes);
    text_table_print(&table, stdout);
}

static json_t *json_variant(enum difference_kind kind, const struct variant *variant)
{
    struct choice choice;
    if (!variant->name)
        return json_null();
    json_t *object = json_pack(
        "{so so so}", "name", json_text(variant->name), "value",
        json_value(variant->variable, variant->value), "value_name",
        json_text(value_name(variant->variable, variant->value, &choice) ? choice.name : NULL));
    if (kind == DIFFERENT_SETTING)
        json_object_set_new(object, "source", json_text(variant->variable->source));
    return object;
}

static json_t *json_differences(const struct diff *diff, enum difference_kind kind)
{
    if (kind != DIFFERENT_CHANGE && !has_variables(diff))
        return json_null();
    json_t *array = json_array();
    FOR_EACH (row, diff->found) {
        if (row->kind != kind)
            continue;
        json_t *object = json_pack(
            "{so so so}", "name", json_text(text_or(row->side[0].name, row->side[1].name)), "a",
            json_variant(kind, &row->side[0]), "b", json_variant(kind, &row->side[1]));
        if (kind == DIFFERENT_CHANGE) {
            json_object_set_new(object, "comm", json_text(row->comm));
            json_object_set_new(object, "sizes", json_text(row->side[!row->side[0].name].sizes));
        }
        json_array_append_new(array, object);
    }
    return array;
}

static json_t *json_side(const struct report *job)
{
    json_t *object = json_row(TABLE_jobs, job->jobs.rows);
    json_object_set_new(object, "seconds", json_figure(job_seconds(job->jobs.rows)));
    json_object_set_new(object, "mpi_share", json_figure(job_mpi_share(job)));
    json_object_set_new(object, "notes", json_rows(job, TABLE_notes));
    return object;
}

static void print_json(const struct diff *diff)
{
    static const char *const keys[] = {[DIFFERENT_SETTING] = "settings",
                                       [DIFFERENT_CHANGE] = "changes",
                                       [DIFFERENT_DEFAULT] = "defaults",
                                       [DIFFERENT_NAME] = "renamed",
                                       [DIFFERENT_PRESENCE] = "only_in_one"};
    json_t *all = json_pack("{so so}", "a", json_side(&diff->sides[0].job), "b",
                            json_side(&diff->sides[1].job));
    for (enum difference_kind kind = 0; kind < COUNT_OF(keys); kind++)
        json_object_set_new(all, keys[kind], json_differences(diff, kind));
    json_object_set_new(all, "calls", timing_json(&diff->timing, "a", "b"));
    causes_json(all, &diff->causes);
    json_object_set_new(all, "time",
                        json_pack("{so so so}", "functions",
                                  moved_json(&diff->moved[MOVED_BY_FUNCTION]), "sites",
                                  moved_json(&diff->moved[MOVED_BY_SITE]), "comms",
                                  moved_json(&diff->moved[MOVED_BY_COMM])));
    json_print(all, false);
}

static int read_side(struct side *side, const char *typed, struct mpit_error *err)
{
    struct job_ref job;
    if (job_find(&job, typed, err) < 0 || job_read(&job, &side->job, PARTS, err) < 0)
        return -1;
    side->plugin = plugin_find(side->job.jobs.rows->library_text);
    return 0;
}

int log_diff(const char *a, const char *b, bool json)
{
    struct diff diff = {.causes.sides = diff.sides};
    struct mpit_error err = {"out of memory"};
    bool good = read_side(&diff.sides[0], a, &err) == 0 && read_side(&diff.sides[1], b, &err) == 0;
    if (good) {
        diff.found = compare_jobs(diff.sides);
        diff.timing = timing_of_jobs(&diff.sides[0].job, &diff.sides[1].job);
        causes_find(&diff.causes, &diff.found);
        for (enum moved_by by = 0; by < MOVED_WAYS; by++)
            diff.moved[by] = moved_find(&diff.causes, by);
        good = !diff.found.failed && !diff.causes.report.failed;
    }
    if (good && json)
        print_json(&diff);
    else if (good)
        print_text(&diff);
    for (enum moved_by by = 0; by < MOVED_WAYS; by++)
        free(diff.moved[by].rows);
    causes_free(&diff.causes);
    free(diff.found.rows);
    free(diff.timing.rows);
    report_free(&diff.sides[0].job);
    report_free(&diff.sides[1].job);
    return good ? EXIT_DONE : command_fail("%s", err.text);
}
