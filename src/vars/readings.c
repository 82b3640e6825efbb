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

void readings_begin_table(struct sheet *sheet, struct reading_filter filter)
{
    sheet_table(sheet, filter.rank == UNKNOWN
                           ? "PERFORMANCE VARIABLE|CLASS|OF|>MIN|>MEAN|>MAX|>TOTAL/S|"
                           : "PERFORMANCE VARIABLE|CLASS|OF|>VALUE|>PER S|ELEMENTS|");
}

static void add_figure(struct sheet *sheet, double figure)
{
    if (isfinite(figure))
        sheet_cellf(sheet, figure == floor(figure) || figure >= 1000 ? "%.0f" : "%.3g", figure);
    else
        sheet_cell(sheet, NULL);
}

static void add_identity(struct sheet *sheet, const struct report *report, const struct pvar *pvar,
                         const char *object)
{
    sheet_cell(sheet, pvar->name);
    sheet_cell(sheet, pvar->class);
    sheet_cell(sheet, object ? comm_label(report, object) : NULL);
}

static void add_state(struct sheet *sheet, const struct report *report, bool running, double time)
{
    double age = report->jobs.rows[0].updated - time;
    if (running && age > STALE_AFTER)
        sheet_cellf(sheet, "read %s earlier", text_duration(age).s);
    else
        sheet_cell(sheet, running ? "" : "stopped; mpit-set --start runs it");
}

void readings_as_cells(struct sheet *sheet, const struct report *report, const struct pvar *pvar,
                       struct reading_filter filter)
{
    size_t before = sheet->cells.size;
    FOR_EACH (spread, report->spreads) {
        if (filter.rank != UNKNOWN ||
            !passes(pvar, filter, spread->name, spread->class, spread->object))
            continue;
        add_identity(sheet, report, pvar, spread->object);
        add_figure(sheet, spread->minimum);
        add_figure(sheet, spread->mean);
        add_figure(sheet, spread->maximum);
        add_figure(sheet, spread->rate);
        add_state(sheet, report, spread->running, spread->time);
    }
    FOR_EACH (reading, report->readings) {
        if (filter.rank != reading->rank ||
            !passes(pvar, filter, reading->name, reading->class, reading->object))
            continue;
        add_identity(sheet, report, pvar, reading->object);
        add_figure(sheet, reading->value);
        add_figure(sheet, reading->rate);
        sheet_cell(sheet, reading->elements);
        add_state(sheet, report, reading->running, reading->time);
    }
    if (sheet->cells.size != before)
        return;
    add_identity(sheet, report, pvar, NULL);
    for (int column = 0; column < (filter.rank == UNKNOWN ? 4 : 3); column++)
        sheet_cell(sheet, NULL);
    sheet_cell(sheet, text_or(pvar->unusable, "not read"));
}
