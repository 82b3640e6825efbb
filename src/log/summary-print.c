#include <math.h>
#include <pwd.h>

#include "log/summary.h"
#include "model/json.h"
#include "util/base.h"
#include "util/text-table.h"
#include "util/text.h"

#define COMMON "|>JOBS|>USERS|>CORE-HOURS|>LOST"

static const char *key_of(const struct totals *totals, const struct total *total)
{
    const struct passwd *user =
        totals->by == BY_USER ? getpwuid((uid_t)strtoul(total->key, NULL, 10)) : NULL;
    return user ? user->pw_name : total->key;
}

static double efficiency_in(const struct total *total)
{
    return total->timed_core_hours > 0 ? total->useful_core_hours / total->timed_core_hours : NAN;
}

static json_t *json_total(const struct totals *totals, const struct total *total)
{
    json_t *row =
        json_pack("{so sI so so sI sI so}", "key", json_text(key_of(totals, total)), "jobs",
                  (json_int_t)total->jobs, "core_hours", json_figure(total->core_hours),
                  "lost_core_hours", json_figure(total->lost_core_hours), "unestimated_jobs",
                  (json_int_t)total->unestimated_jobs, "users", (json_int_t)total->users,
                  "efficiency", json_figure(efficiency_in(total)));
    if (totals->by == BY_SETTING || totals->by == BY_HOST)
        json_object_set_new(row, totals->by == BY_HOST ? "slow_jobs" : "dead_jobs",
                            json_integer((json_int_t)total->faulty_jobs));
    else if (totals->by != BY_FINDING)
        json_object_set_new(row, "main_finding", json_text(total_main_finding(total)));
    return row;
}

static void print_json(const struct totals *totals, size_t count)
{
    json_t *rows = json_array();
    for (size_t i = 0; i < count; i++)
        json_array_append_new(rows, json_total(totals, totals->sorted.rows[i]));
    json_print(rows, false);
}

/* The columns are the keys of the JSON. */
static void print_csv_line(json_t *row, bool is_heading)
{
    struct buffer line = {0};
    const char *name;
    json_t *value;
    json_object_foreach (row, name, value) {
        struct buffer cell = {0};
        if (is_heading || json_is_string(value))
            text_printable(&cell, is_heading ? name : json_string_value(value));
        else if (json_is_number(value))
            buffer_printf(&cell, "%.10g", json_number_value(value));
        text_csv_cell(&line, buffer_text(&cell), ",");
        buffer_free(&cell);
    }
    printf("%.*s\n", (int)line.size - 1, buffer_text(&line));
    buffer_free(&line);
    json_decref(row);
}

static void print_csv(const struct totals *totals, size_t count)
{
    print_csv_line(json_total(totals, &(struct total){.key = "0"}), true);
    for (size_t i = 0; i < count; i++)
        print_csv_line(json_total(totals, totals->sorted.rows[i]), false);
}

/* With three significant digits at least, but for what rounds to less than a core-second. */
static struct phrase hours(double core_hours)
{
    struct phrase made = {"unknown"};
    int decimals = core_hours > 0 ? (int)fmin(fmax(2 - floor(log10(core_hours)), 0), 4) : 0;
    if (!isnan(core_hours))
        snprintf(made.s, sizeof made.s, "%.*f", decimals, core_hours);
    return made;
}

static void add_row(struct text_table *table, const struct totals *totals,
                    const struct total *total)
{
    text_table_cell(table, key_of(totals, total));
    text_table_cellf(table, "%zu", total->jobs);
    text_table_cellf(table, "%zu", total->users);
    text_table_cell(table, hours(total->core_hours).s);
    text_table_cell(table, isnan(total->lost_core_hours) ? NULL : hours(total->lost_core_hours).s);
    if (totals->by == BY_SETTING || totals->by == BY_HOST) {
        text_table_cellf(table, "%zu", total->faulty_jobs);
    } else if (totals->by != BY_FINDING) {
        text_table_cell(table, text_percent(efficiency_in(total)).s);
        text_table_cell(table, total_main_finding(total));
    }
}

static void print_table(const struct totals *totals, size_t count)
{
    static const char *const columns[TOTAL_KEYS] = {
        [BY_PROGRAM] = "PROGRAM" COMMON "|>EFFICIENCY|MAIN FINDING",
        [BY_USER] = "USER" COMMON "|>EFFICIENCY|MAIN FINDING",
        [BY_LIBRARY] = "LIBRARY" COMMON "|>EFFICIENCY|MAIN FINDING",
        [BY_FINDING] = "FINDING" COMMON,
        [BY_SETTING] = "SETTING" COMMON "|>JOBS WHERE IT DID NOTHING",
        [BY_HOST] = "HOST" COMMON "|>JOBS WHERE IT WAS SLOW",
    };
    const struct total *all = &totals->all;
    struct text_table table = {0};
    if (count) {
        text_table_columns(&table, columns[totals->by]);
        for (size_t i = 0; i < count; i++)
            add_row(&table, totals, totals->sorted.rows[i]);
        text_table_end_columns(&table);
    }
    if (count < totals->sorted.count)
        text_table_line(&table, STYLE_PLAIN, "and %zu more; --limit 0 lists them all",
                        totals->sorted.count - count);
    if (all->jobs)
        text_table_line(&table, STYLE_PLAIN,
                        "Jobs: %zu. Core-hours: %s. Lost, by the findings' estimates: %s.",
                        all->jobs, hours(all->core_hours).s, hours(all->lost_core_hours).s);
    else
        text_table_line(&table, STYLE_PLAIN, "No job was found.");
    if (all->unestimated_jobs || totals->unchecked_jobs)
        text_table_line(&table, STYLE_PLAIN,
                        "More may be lost. Jobs with a loss of unknown size: %zu. With a check "
                        "that could not be made: %zu.",
                        all->unestimated_jobs, totals->unchecked_jobs);
    text_table_print(&table, stdout);
}

void summary_print_totals(const struct totals *totals, size_t limit, enum summary_form form)
{
    size_t count = limit ? LESSER(limit, totals->sorted.count) : totals->sorted.count;
    (form == SUMMARY_JSON  ? print_json
     : form == SUMMARY_CSV ? print_csv
                           : print_table)(totals, count);
}
