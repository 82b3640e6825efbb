#include "log/causes-print.h"

#include "client/environment.h"
#include "model/json.h"
#include "util/base.h"
#include "vars/job-settings.h"

#define NEVER_COMPARED                                                                             \
    "the program's input, variables that mpit does not record, the files of UCX and libfabric, "   \
    "other libraries, and the load on the network and on storage"

enum { WIDEST_VALUE = 48, LEAD = 12 /* bytes that are kept before the first that differs */ };

static size_t character_start(const char *text, size_t at)
{
    while (at && (text[at] & 0xc0) == 0x80)
        at--;
    return at;
}

/* A long value is cut around the place where it starts to differ from the other. */
static void add_value(struct text_table *table, const struct cause *cause, int side)
{
    const char *value = cause->value[side], *other = cause->value[!side];
    size_t length = strlen(value), common = 0, from = 0;
    while (value[common] && value[common] == other[common])
        common++;
    if (GREATER(length, strlen(other)) > WIDEST_VALUE && common > WIDEST_VALUE - 2 * LEAD)
        from = character_start(value, common - LEAD);
    size_t to =
        length - from > WIDEST_VALUE ? character_start(value, from + WIDEST_VALUE - 3) : length;
    const char *remark = cause->remark[side];
    text_table_cellf(table, "%s%.*s%s%s%s%s", from ? "..." : "", (int)(GREATER(to, from) - from),
                     value + from, to < length ? "..." : "", remark ? " [" : "",
                     text_or(remark, ""), remark ? "]" : "");
}

static size_t describe_kind(struct text_table *table, const struct causes *causes,
                            enum cause_kind kind)
{
    static const char *const columns[CAUSE_KINDS] = {
        [CAUSE_PLACEMENT] = "PLACEMENT|A|B",       [CAUSE_THREADS] = "THREADS|A|B",
        [CAUSE_TRANSPORT] = "TRANSPORT|A|B",       [CAUSE_ENVIRONMENT] = "ENVIRONMENT|A|B",
        [CAUSE_SETTING] = "SET AT LAUNCH|A|B",     [CAUSE_CHANGE] = "CHANGED WHILE RUNNING|ON|A|B",
        [CAUSE_SOFTWARE] = "SOFTWARE|A|B",         [CAUSE_CPU_NUMBERS] = "OTHER CPUS|A|B",
        [CAUSE_DEAD] = "SET, BUT DID NOTHING|A|B", [CAUSE_DEFAULT] = "DEFAULT|A|B"};
    size_t count = 0;
    FOR_EACH (cause, *causes) {
        if (cause->kind != kind)
            continue;
        if (!count++)
            text_table_gap(table);
        if (!columns[kind]) {
            text_table_line(table, STYLE_PLAIN, "%s of A: %s", cause->name, cause->value[0]);
            text_table_line(table, STYLE_PLAIN, "%s of B: %s", cause->name, cause->value[1]);
            continue;
        }
        if (count == 1)
            text_table_columns(table, columns[kind]);
        text_table_cell(table, cause->name);
        if (kind == CAUSE_CHANGE)
            text_table_cell(table, cause->on);
        add_value(table, cause, 0);
        add_value(table, cause, 1);
    }
    if (count && columns[kind])
        text_table_end_columns(table);
    return count;
}

size_t causes_describe(struct text_table *table, const struct causes *causes, enum cause_kind first,
                       enum cause_kind last)
{
    size_t count = 0;
    for (enum cause_kind kind = first; kind <= last; kind++)
        count += describe_kind(table, causes, kind);
    return count;
}

/* What has one reason shares a line. */
void causes_describe_not_compared(struct text_table *table, const struct causes *causes)
{
    const struct report *report = &causes->report;
    text_table_gap(table);
    text_table_line(table, STYLE_HEADING, "Not compared:");
    FOR_EACH (row, report->unchecked) {
        struct buffer kinds = {0};
        bool is_first = true;
        FOR_EACH (other, report->unchecked) {
            if (!same(other->why, row->why))
                continue;
            is_first &= other >= row;
            buffer_item(&kinds, ", ", other->kind);
        }
        if (is_first)
            text_table_line(table, STYLE_PLAIN, "  %s: %s", buffer_text(&kinds), row->why);
        buffer_free(&kinds);
    }
    text_table_line(table, STYLE_PLAIN, "  %s", NEVER_COMPARED);
}

/* The first row, and all of them under `values` if ranks differ. */
static json_t *json_variable(const struct report *job, const char *name)
{
    json_t *object = NULL, *values = json_array();
    FOR_EACH (row, job->environment) {
        if (!same(row->name, name) || !environment_is_setting(row))
            continue;
        json_array_append_new(values, json_pack("{so so}", "value", json_text(row->value), "ranks",
                                                json_text(row->ranks)));
        if (!object && row->value)
            object = json_pack("{so so}", "value", json_text(row->value), "use",
                               json_text(use_word(row->use)));
    }
    if (object)
        json_object_set(object, "values", values);
    json_decref(values);
    return object ? object : json_null();
}

static json_t *json_environment(const struct side sides[2])
{
    if (!sides[0].job.software.count || !sides[1].job.software.count)
        return json_null();
    json_t *array = json_array();
    for (int i = 0; i < 2; i++) {
        FOR_EACH (row, sides[i].job.environment) {
            if (row == job_environment_row(&sides[i].job, row->name) &&
                !(i && job_environment_row(&sides[0].job, row->name)) &&
                causes_environment_differs(sides, row->name))
                json_array_append_new(array,
                                      json_pack("{so so so}", "name", json_text(row->name), "a",
                                                json_variable(&sides[0].job, row->name), "b",
                                                json_variable(&sides[1].job, row->name)));
        }
    }
    return array;
}

void causes_json(json_t *object, const struct causes *causes)
{
    json_t *array = json_array(), *not_compared = json_rows(&causes->report, TABLE_unchecked);
    FOR_EACH (cause, *causes)
        json_array_append_new(
            array, json_pack("{ss so so so}", "kind", cause_kind_name(cause->kind), "name",
                             json_text(cause->name), "a", json_text(cause->value[0]), "b",
                             json_text(cause->value[1])));
    json_array_append_new(not_compared,
                          json_pack("{ss ss}", "kind", NEVER_COMPARED, "why", "no log has them"));
    json_object_set_new(object, "causes", array);
    json_object_set_new(object, "environment", json_environment(causes->sides));
    json_object_set_new(object, "not_compared", not_compared);
}
