#include "core/pack.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>

#include "core/base.h"

static void pack_field(struct buffer *out, const void *row, const struct field *field)
{
    buffer_add(out, field->name, strlen(field->name));
    buffer_add(out, "=", 1);
    switch (field->type) {
    case FIELD_TEXT:
        buffer_add(out, FIELD_IN(row, field, const char *),
                   strlen(FIELD_IN(row, field, const char *)));
        break;
    case FIELD_INTEGER:
    case FIELD_REAL: /* as its 64 bits: exact, and free of the locale's decimal mark */
    {
        int64_t bits;
        memcpy(&bits, (const char *)row + field->offset, sizeof bits);
        buffer_printf(out, "%" PRId64, bits);
        break;
    }
    case FIELD_BOOL:
        buffer_add(out, FIELD_IN(row, field, bool) ? "1" : "0", 1);
        break;
    }
    buffer_add(out, "", 1);
}

void pack_report(struct buffer *out, const struct report *report, unsigned parts)
{
    for (enum table_id table = 0; table < TABLE_COUNT; table++) {
        const struct table_type *type = &table_types[table];
        size_t count = table_in_parts(table, parts) ? report_table(report, table)->count : 0;
        for (size_t i = 0; i < count; i++) {
            const void *row = report_row(report, table, i);
            buffer_add(out, type->name, strlen(type->name) + 1);
            for (const struct field *field = type->fields; field->name; field++) {
                if (field_is_known(row, field))
                    pack_field(out, row, field);
            }
            buffer_add(out, "", 1);
        }
    }
    out->failed |= report->failed;
}

static int unpack_field(struct report *report, enum table_id table, void *row, const char *text)
{
    size_t length = strcspn(text, "=");
    if (!text[length])
        return -1;
    const struct field *field = table_types[table].fields;
    while (field->name && (strncmp(field->name, text, length) != 0 || field->name[length]))
        field++;
    if (!field->name)
        return 0;

    const char *value = text + length + 1;
    if (field->type == FIELD_TEXT) {
        FIELD_IN(row, field, const char *) = report_text(report, value);
        return 0;
    }
    char *end;
    errno = 0;
    int64_t bits = strtoll(value, &end, 10);
    if (errno || end == value || *end)
        return -1;
    if (field->type == FIELD_BOOL)
        FIELD_IN(row, field, bool) = bits != 0;
    else
        memcpy((char *)row + field->offset, &bits, sizeof bits);
    return 0;
}

int unpack_report(struct report *report, const char *data, size_t size, struct mpit_error *err)
{
    if (size && (size < 2 || data[size - 1] || data[size - 2]))
        return FAIL(err, "the message is cut short");
    for (size_t at = 0; at < size; at++) {
        enum table_id table = 0;
        while (table < TABLE_COUNT && !same(table_types[table].name, data + at))
            table++;
        void *row = table < TABLE_COUNT ? report_add(report, table) : NULL;
        for (at += strlen(data + at) + 1; at < size && data[at]; at += strlen(data + at) + 1) {
            if (row && unpack_field(report, table, row, data + at) < 0)
                return FAIL(err, "the message has a malformed row of %s", table_types[table].name);
        }
    }
    return report->failed ? FAIL(err, "out of memory") : 0;
}

int unpack_shared(struct report *report, const char *data, size_t size, size_t room)
{
    char *copy = size && size <= room ? malloc(size) : NULL;
    int status = copy ? unpack_report(report, memcpy(copy, data, size), size, NULL) : -1;
    free(copy);
    return status;
}
