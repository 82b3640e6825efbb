#include "store/schema.h"

#include "model/report.h"

static const char *column_type(enum table_id table, const struct field *field)
{
    if (table == TABLE_changes && field == table_types[table].fields)
        return "INTEGER PRIMARY KEY";
    return field_is_text(field) ? "TEXT" : field->type == FIELD_REAL ? "REAL" : "INTEGER";
}

void schema_sql(struct buffer *sql)
{
    for (enum table_id table = 0; table < TABLE_COUNT; table++) {
        const struct field *fields = table_types[table].fields;
        if (!table_in_parts(table, LOGGED_PARTS))
            continue;
        buffer_printf(sql, "CREATE TABLE %s", table_types[table].name);
        for (const struct field *field = fields; field->name; field++)
            buffer_printf(sql, "%s\"%s\" %s", field == fields ? " (" : ", ", field->name,
                          column_type(table, field));
        buffer_printf(sql, ");");
    }
    buffer_printf(sql, "CREATE INDEX settings_of_change ON settings (change);"
                       "CREATE INDEX landings_of_change ON landings (change);");
}
