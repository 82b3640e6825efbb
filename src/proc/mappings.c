#include "proc/mappings.h"

#include "util/base.h"
#include "util/buffer.h"
#include "util/text.h"

static bool is_adapter(const char *path)
{
    static const char *const devices[] = {"/dev/infiniband/", "/dev/cxi",   "/dev/hfi1",
                                          "/dev/kgni",        "/dev/ipath", "/dev/bxi"};
    for (size_t i = 0; i < COUNT_OF(devices); i++) {
        if (starts_with(path, devices[i]))
            return true;
    }
    return false;
}

static bool is_memory(const char *path)
{
    if (starts_with(path, "/dev/"))
        return starts_with(path, "/dev/shm/") || starts_with(path, "/dev/hugepages/");
    return !starts_with(path, "/memfd:mpit");
}

void mappings_read_own(struct mappings *found, bool (*is_ignored)(const char *path))
{
    struct buffer maps = {0};
    bool whole = buffer_read_file(&maps, "/proc/self/maps", 16 << 20) == 0;
    *found = (struct mappings){.shared_bytes = whole ? 0 : -1};
    for (char *rest = maps.data, *line; whole && (line = strsep(&rest, "\n"));) {
        const char *path = strchr(line, '/');
        uint64_t start = strtoull(line, &line, 16);
        if (!path || *line != '-')
            continue;
        uint64_t end = strtoull(line + 1, &line, 16);
        if (is_adapter(path))
            text_shorten(found->device, sizeof found->device, path + strlen("/dev/"));
        else if (starts_with(line, " rw-s") && is_memory(path) && !is_ignored(path))
            found->shared_bytes += (int64_t)(end - start);
    }
    buffer_free(&maps);
}
