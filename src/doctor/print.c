/* The findings, for people and as JSON. */
#include "doctor/doctor.h"
#include "model/json.h"
#include "util/base.h"
#include "util/text-table.h"

static const char *const grades[] = {"ok", "note", "warning", "problem"};

static const char *link_kind(const struct object *object)
{
    return !object->plugin ? "hard" : object->plugin == object ? "plugin" : "optional";
}

static json_t *json_libraries(struct doctor *doctor)
{
    json_t *array = json_array();
    for (const struct object *each = doctor->links; each && (each = each->next);) {
        json_t *path = json_text(each->missing ? NULL : each->place.path);
        json_array_append_new(array, json_pack("{so ss so so}", "name", json_text(each->name),
                                               "link", link_kind(each), "path", path, "chain",
                                               json_text(doctor_chain(doctor, each))));
    }
    return array;
}

void doctor_print_json(struct doctor *doctor, bool with_libraries)
{
    json_t *array = json_array();
    FOR_EACH (finding, doctor->findings)
        json_array_append_new(
            array, json_pack("{ss ss so so so}", "grade", grades[finding->grade], "topic",
                             finding->topic, "text", json_text(finding->text), "cause",
                             json_text(finding->cause), "fix", json_text(finding->fix)));
    json_t *object = json_pack("{so so}", "host", json_text(doctor->host), "findings", array);
    if (with_libraries)
        json_object_set_new(object, "libraries", json_libraries(doctor));
    json_print(object, doctor->in_rank);
}

static void add_libraries(struct text_table *table, struct doctor *doctor)
{
    text_table_columns(table, "LINK|CHAIN|FILE");
    for (const struct object *each = doctor->links; each && (each = each->next);) {
        text_table_cell(table, link_kind(each));
        text_table_cell(table, doctor_chain(doctor, each));
        text_table_cell(table, each->missing ? "missing" : each->place.path);
    }
    text_table_end_columns(table);
    text_table_gap(table);
}

/* Under a launcher each line names its node, since the nodes' lines may be mixed. */
void doctor_print(struct doctor *doctor, bool with_libraries)
{
    struct text_table table = {0};
    size_t counts[COUNT_OF(grades)] = {0};
    const char *node = doctor->in_rank ? SAY(doctor, "%s: ", doctor->host) : "";
    if (with_libraries)
        add_libraries(&table, doctor);
    FOR_EACH (finding, doctor->findings) {
        counts[finding->grade]++;
        text_table_line(&table, finding->grade >= GRADE_WARNING ? STYLE_WARNING : STYLE_PLAIN,
                        "%s%-8s %-11s %s", node, grades[finding->grade], finding->topic,
                        finding->text);
        if (finding->cause)
            text_table_line(&table, STYLE_PLAIN, "%s%20s %s", node, "cause:", finding->cause);
        if (finding->fix)
            text_table_line(&table, STYLE_PLAIN, "%s%20s %s", node, "fix:", finding->fix);
    }
    if (!doctor->in_rank)
        text_table_gap(&table);
    text_table_line(&table, STYLE_HEADING, "%s%zu problem%s, %zu warning%s", node,
                    counts[GRADE_PROBLEM], counts[GRADE_PROBLEM] == 1 ? "" : "s",
                    counts[GRADE_WARNING], counts[GRADE_WARNING] == 1 ? "" : "s");
    text_table_print(&table, stdout);
}
