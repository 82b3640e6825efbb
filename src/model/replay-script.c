#include "model/replay-script.h"

#include "model/pack.h"
#include "util/base.h"

static int by_comm_then_call(const void *a, const void *b)
{
    const struct landing *first = a, *second = b;
    int order = strcmp(text_or(first->comm, ""), text_or(second->comm, ""));
    return order ? order : (first->call > second->call) - (first->call < second->call);
}

void script_read(struct buffer *packed)
{
    const char *path = getenv(SCRIPT_VARIABLE);
    if (path && buffer_read_file(packed, path, 64 << 20) < 0)
        buffer_free(packed);
}

int script_load(struct report *script)
{
    struct buffer packed = {0};
    script_read(&packed);
    int status = script_parse(script, &packed);
    buffer_free(&packed);
    return status;
}

int script_parse(struct report *script, const struct buffer *packed)
{
    bool good =
        unpack_report(script, packed->data, packed->size, NULL) == 0 && script->jobs.count == 1;
    if (good && script->landings.count)
        qsort(script->landings.rows, script->landings.count, sizeof(struct landing),
              by_comm_then_call);
    return good ? 0 : -1;
}

const struct landing *script_stop_from(const struct report *script, const char *comm, int64_t call)
{
    const struct landing wanted = {.comm = comm, .call = call}, *rows = script->landings.rows;
    size_t low = 0, high = script->landings.count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (by_comm_then_call(&rows[middle], &wanted) < 0)
            low = middle + 1;
        else
            high = middle;
    }
    return low < script->landings.count && same(rows[low].comm, comm) ? &rows[low] : NULL;
}
