#include "model/pack.h"

#include <stdlib.h>

#include "util/base.h"

/* By hand, since a report of many ranks is mostly numbers. */
static void pack_integer(struct buffer *out, int64_t number)
{
    char digits[20], *end = digits + sizeof digits, *at = end;
    uint64_t size = number < 0 ? 0 - (uint64_t)number : (uint64_t)number;
    do
        *--at = (char)('0' + size % 10);
    while (size /= 10);
    if (number < 0)
        *--at = '-';
    buffer_add(out, at, (size_t)(end - at));
}

static void pack_field(struct buffer *out, const void *row, const struct field *field)
{
    buffer_add(out, field->name, strlen(field->name));
    buffer_add(out, "=", 1);
    switch (field->type) {
    case FIELD_TEXT:
    case FIELD_WORD:
        buffer_add(out, field_text(row, field), strlen(field_text(row, field)));
        break;
    case FIELD_INTEGER:
    case FIELD_REAL: /* as its 64 bits: exact, and free of the locale's decimal mark */
    {
        int64_t bits;
        memcpy(&bits, (const char *)row + field->offset, sizeof bits);
        pack_integer(out, bits);
        break;
    }
    case FIELD_BOOL:
        buffer_add(out, FIELD_IN(row, field, bool) ? "1" : "0", 1);
        break;
    }
    buffer_add(out, "", 1);
}

static void pack_row(struct buffer *out, const struct table_type *type, const void *row)
{
    buffer_add(out, type->name, strlen(type->name) + 1);
    for (const struct field *field = type->fields; field->name; field++) {
        if (field_is_known(row, field))
            pack_field(out, row, field);
    }
    buffer_add(out, "", 1);
}

void pack_report(struct buffer *out, const struct report *report, unsigned parts)
{
    for (enum table_id table = 0; table < TABLE_COUNT; table++) {
        size_t count = table_in_parts(table, parts) ? report_table(report, table)->count : 0;
        for (size_t i = 0; i < count; i++)
            pack_row(out, &table_types[table], report_row(report, table, i));
    }
    out->failed |= report->failed;
}

void pack_request(struct buffer *out, const struct request *request)
{
    FOR_EACH (setting, request->settings)
        pack_row(out, &table_types[TABLE_settings], setting);
    if (request->trial)
        pack_row(out, &table_types[TABLE_trials], request->trial);
    pack_row(out, &request_type, request);
}

/* What follows "NAME=" if the text starts so, or else NULL. */
static const char *value_of(const char *text, const char *name)
{
    for (; *name; name++, text++) {
        if (*name != *text)
            return NULL;
    }
    return *text == '=' ? text + 1 : NULL;
}

/* Gives the NUL after a decimal int64_t, or NULL. Quicker than strtoll(). */
static const char *read_integer(const char *text, int64_t *number)
{
    bool negative = *text == '-';
    const char *first = text + negative, *at = first;
    uint64_t size = 0;
    for (; *at >= '0' && *at <= '9'; at++)
        size = size * 10 + (uint64_t)(*at - '0');
    *number = (int64_t)(negative ? 0 - size : size);
    return *at || at == first || at - first > 19 || size > (uint64_t)INT64_MAX + negative ? NULL
                                                                                          : at;
}

/* Fields mostly come in order, so the search starts at *next. Gives the field's NUL, or NULL. */
static const char *unpack_field(struct report *report, const struct field *fields,
                                const struct field **next, void *row, const char *text)
{
    const struct field *field = *next;
    const char *value;
    while (!field->name || !(value = value_of(text, field->name))) {
        field = field->name ? field + 1 : fields;
        if (field == *next)
            return strchr(text, '=') ? text + strlen(text) : NULL;
    }
    *next = field + 1;
    if (field_is_text(field)) {
        field_set_text(report, row, field, value);
        return value + strlen(value);
    }
    int64_t bits;
    const char *end = read_integer(value, &bits);
    if (field->type == FIELD_BOOL)
        FIELD_IN(row, field, bool) = bits != 0;
    else
        memcpy((char *)row + field->offset, &bits, sizeof bits);
    return end;
}

/* Gives how many requests there were, or -1. They are skipped if `request` is NULL. */
static int unpack_rows(struct report *report, struct request *request, const char *data,
                       size_t size, struct mpit_error *err)
{
    int requests = 0;
    if (size && (size < 2 || data[size - 1] || data[size - 2]))
        return FAIL(err, "the message is cut short");
    for (size_t at = 0; at < size; at++) {
        enum table_id table = 0;
        while (table < TABLE_COUNT && !same(table_types[table].name, data + at))
            table++;
        const struct table_type *type = &request_type;
        void *row = NULL;
        if (table < TABLE_COUNT) {
            type = &table_types[table];
            row = report_add(report, table);
        } else if (same(request_type.name, data + at)) {
            row = request;
            requests++;
        }
        const struct field *next = type->fields;
        for (at += strlen(data + at) + 1; at < size && data[at]; at++) {
            const char *end = row ? unpack_field(report, type->fields, &next, row, data + at)
                                  : strchr(data + at, '\0');
            if (!end)
                return FAIL(err, "the message has a malformed row of %s", type->name);
            at = (size_t)(end - data);
        }
    }
    return report->failed ? FAIL(err, "out of memory") : requests;
}

int unpack_report(struct report *report, const char *data, size_t size, struct mpit_error *err)
{
    return unpack_rows(report, NULL, data, size, err) < 0 ? -1 : 0;
}

int unpack_request(struct request *request, struct report *owner, const char *data, size_t size)
{
    *request = (struct request){0};
    int requests = unpack_rows(owner, request, data, size, NULL);
    request->settings = settings_in(owner);
    request->trial = owner->trials.count == 1 ? owner->trials.rows : NULL;
    return requests == 1 ? 0 : -1;
}

int unpack_shared(struct report *report, const char *data, size_t size, size_t room)
{
    char *copy = size && size <= room ? malloc(size) : NULL;
    int status = copy ? unpack_report(report, memcpy(copy, data, size), size, NULL) : -1;
    free(copy);
    return status;
}
