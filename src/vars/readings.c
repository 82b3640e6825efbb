#include "vars/readings.h"

#include <math.h>

#include "model/comms.h"
#include "model/json.h"
#include "util/base.h"

#define STALE_AFTER 2.0

static bool passes(const struct pvar *pvar, struct reading_filter filter, const char *name,
                   const char *class, const char *object)
{
    return same(name, pvar->name) && same(class, pvar->class) &&
           (!filter.object || !object || same(object, filter.object));
}

void readings_as_json(json_t *array, const struct report *report, const struct pvar *pvar,
                      struct reading_filter filter)
{
    size_t before = json_array_size(array);
    FOR_EACH (spread, report->spreads) {
        if (filter.rank == UNKNOWN &&
            passes(pvar, filter, spread->name, spread->class, spread->object)) {
            json_t *row = json_row(TABLE_spreads, spread);
            json_object_set(row, "value", json_object_get(row, "mean"));
            json_array_append_new(array, row);
        }
    }
    FOR_EACH (reading, report->readings) {
        if (filter.rank == reading->rank &&
            passes(pvar, filter, reading->name, reading->class, reading->object))
            json_array_append_new(array, json_row(TABLE_readings, reading));
    }
    if (json_array_size(array) == before)
        json_array_append_new(array, json_pack("{so so sn}", "name", json_text(pvar->name), "class",
                                               json_text(pvar->class), "value"));
}

void readings_begin_table(struct text_table *table, struct reading_filter filter)
{
    text_table_columns(table, filter.rank == UNKNOWN
                                  ? "PERFORMANCE VARIABLE|CLASS|OF|>MIN|>MEAN|>MAX|>TOTAL/S|"
                                  : "PERFORMANCE VARIABLE|CLASS|OF|>VALUE|>PER S|ELEMENTS|");
}

static void add_figure(struct text_table *table, double figure)
{
    if (isfinite(figure))
        text_table_cellf(table, figure == floor(figure) || figure >= 1000 ? "%.0f" : "%.3g",
                         figure);
    else
        text_table_cell(table, NULL);
}

static void add_identity(struct text_table *table, const struct report *report,
                         const struct pvar *pvar, const char *object)
{
    text_table_cell(table, pvar->name);
    text_table_cell(table, pvar->class);
    text_table_cell(table, object ? comm_label(report, object) : NULL);
}

static void add_state(struct text_table *table, const struct report *report, bool running,
                      double time)
{
    double age = report->jobs.rows[0].updated - time;
    if (running && age > STALE_AFTER)
        text_table_cellf(table, "read %s earlier", text_duration(age).s);
    else
        text_table_cell(table, running ? "" : "stopped; mpit-set --start runs it");
}

void readings_as_cells(struct text_table *table, const struct report *report,
                       const struct pvar *pvar, struct reading_filter filter)
{
    size_t before = table->cells.size;
    FOR_EACH (spread, report->spreads) {
        if (filter.rank != UNKNOWN ||
            !passes(pvar, filter, spread->name, spread->class, spread->object))
            continue;
        add_identity(table, report, pvar, spread->object);
        add_figure(table, spread->minimum);
        add_figure(table, spread->mean);
        add_figure(table, spread->maximum);
        add_figure(table, spread->rate);
        add_state(table, report, spread->running, spread->time);
    }
    FOR_EACH (reading, report->readings) {
        if (filter.rank != reading->rank ||
            !passes(pvar, filter, reading->name, reading->class, reading->object))
            continue;
        add_identity(table, report, pvar, reading->object);
        add_figure(table, reading->value);
        add_figure(table, reading->rate);
        text_table_cell(table, reading->elements);
        add_state(table, report, reading->running, reading->time);
    }
    if (table->cells.size != before)
        return;
    add_identity(table, report, pvar, NULL);
    for (int column = 0; column < (filter.rank == UNKNOWN ? 4 : 3); column++)
        text_table_cell(table, NULL);
    text_table_cell(table, text_or(pvar->unusable, "not read"));
}
