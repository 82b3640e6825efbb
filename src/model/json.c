#include "model/json.h"

#include <errno.h>
#include <math.h>
#include <stdlib.h>

#include "model/history.h"
#include "model/stacks.h"
#include "util/base.h"
#include "util/text.h"

json_t *json_text(const char *text)
{
    if (!text)
        return json_null();
    struct buffer valid = {0};
    text_utf8(&valid, text);
    json_t *string = json_string(buffer_text(&valid));
    buffer_free(&valid);
    return string;
}

json_t *json_figure(double figure)
{
    if (!isfinite(figure))
        return json_null();
    return figure == floor(figure) && fabs(figure) < 1e18 ? json_integer((json_int_t)figure)
                                                          : json_real(figure);
}

static json_t *json_field(const void *row, const struct field *field)
{
    if (!field_is_known(row, field))
        return json_null();
    switch (field->type) {
    case FIELD_TEXT:
    case FIELD_WORD:
        return json_text(field_text(row, field));
    case FIELD_INTEGER:
        return json_integer(FIELD_IN(row, field, int64_t));
    case FIELD_REAL:
        return json_real(FIELD_IN(row, field, double));
    default:
        return json_boolean(FIELD_IN(row, field, bool));
    }
}

json_t *json_row(enum table_id table, const void *row)
{
    json_t *object = json_object();
    for (const struct field *field = table_types[table].fields; field->name; field++)
        json_object_set_new(object, field->name, json_field(row, field));
    return object;
}

void json_add_row(struct report *report, enum table_id table, const json_t *object)
{
    void *row = report_add(report, table);
    for (const struct field *field = table_types[table].fields; field->name; field++) {
        const json_t *value = json_object_get(object, field->name);
        if (field_is_text(field))
            field_set_text(report, row, field, json_string_value(value));
        else if (field->type == FIELD_BOOL)
            FIELD_IN(row, field, bool) = json_is_true(value);
        else if (field->type == FIELD_INTEGER && json_is_integer(value))
            FIELD_IN(row, field, int64_t) = json_integer_value(value);
        else if (field->type == FIELD_REAL && json_is_number(value))
            FIELD_IN(row, field, double) = json_number_value(value);
    }
}

json_t *json_rows(const struct report *report, enum table_id table)
{
    if (!report_table(report, table)->count && report_lacks(report, table_types[table].part))
        return json_null();
    json_t *array = json_array();
    for (size_t i = 0; i < report_table(report, table)->count; i++)
        json_array_append_new(array, json_row(table, report_row(report, table, i)));
    return array;
}

static json_t *json_frame(const struct frame *frame)
{
    static const char *const of_stack[] = {"stack", "ranks", "depth", "note", "time", "exact"};
    json_t *object = json_row(TABLE_frames, frame);
    for (size_t i = 0; i < COUNT_OF(of_stack); i++)
        json_object_del(object, of_stack[i]);
    return object;
}

json_t *json_stacks(const struct report *job)
{
    json_t *stacks = json_array();
    for (struct stack stack = {0}; stack_next(job, &stack);) {
        json_t *frames = json_array();
        for (size_t i = 0; i < stack.count; i++)
            json_array_append_new(frames, json_frame(&stack.frames[i]));
        json_array_append_new(
            stacks,
            json_pack("{so so so so so}", "ranks", json_text(stack.ranks), "frames", frames,
                      "last_call", stack.last_call ? json_frame(stack.last_call) : json_null(),
                      "note", json_text(stack.note), "time", json_figure(stack.time)));
    }
    return stacks;
}

json_t *json_value(const struct variable *variable, const char *value)
{
    if (!value || !*value || !variable || !variable->type || same(variable->type, "string"))
        return json_text(value);
    char *end;
    errno = 0;
    if (same(variable->type, "double")) {
        double real = strtod(value, &end);
        return *end || !isfinite(real) ? json_text(value) : json_real(real);
    }
    long long integer = strtoll(value, &end, 10);
    return *end || errno ? json_text(value) : json_integer(integer);
}

json_t *json_calls(const struct report *job)
{
    json_t *calls = json_object();
    FOR_EACH (call, job->calls) {
        json_t *row = json_row(TABLE_calls, call);
        json_object_del(row, "rank");
        json_object_del(row, "name");
        json_object_set_new(calls, call->name, row);
    }
    return calls;
}

json_t *json_change(const struct report *job, const struct change *change)
{
    json_t *object = json_row(TABLE_changes, change), *settings = json_array(),
           *landings = json_array();
    FOR_EACH (setting, job->settings) {
        if (setting->change == change->id)
            json_array_append_new(settings, json_row(TABLE_settings, setting));
    }
    FOR_EACH (landing, job->landings) {
        if (landing->change == change->id)
            json_array_append_new(landings, json_row(TABLE_landings, landing));
    }
    json_t *call = json_object_get(json_array_get(landings, 0), "call");
    json_object_set(object, "call", call ? call : json_null());
    json_object_set_new(object, "settings", settings);
    json_object_set_new(object, "landings", landings);
    return object;
}

json_t *json_in_force(const struct report *job)
{
    struct report in_force = {0};
    json_t *array = json_array();
    history_all_in_force(job, &in_force);
    FOR_EACH (setting, in_force.settings) {
        json_t *row = json_row(TABLE_settings, setting);
        json_object_set_new(row, "comm", json_text(history_change(job, setting->change)->comm));
        json_array_append_new(array, row);
    }
    report_free(&in_force);
    return array;
}

void json_print(json_t *json, bool one_line)
{
    size_t layout = one_line ? JSON_COMPACT : JSON_INDENT(2);
    json_dumpf(json, stdout, layout | JSON_ENSURE_ASCII | JSON_REAL_PRECISION(15));
    putchar('\n');
    json_decref(json);
}
