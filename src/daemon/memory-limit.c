#include "daemon/memory-limit.h"

#include <limits.h>
#include <stdio.h>

#include "util/base.h"
#include "util/buffer.h"

#define NO_LIMIT (INT64_C(1) << 60) /* version 1 shows a figure above this */

static const struct version {
    const char *line, *mount, *limit, *counter;
    bool counts_below; /* a cgroup's counter has the kills in those below it too */
} versions[] = {
    {":memory:", "/sys/fs/cgroup/memory", "memory.limit_in_bytes", "memory.oom_control", false},
    {"0::", "/sys/fs/cgroup", "memory.max", "memory.events", true},
};

/* The one after `label`, or UNKNOWN. */
static int64_t read_figure(const char *path, const char *label)
{
    struct buffer text = {0};
    const char *at = buffer_read_file(&text, path, 4096) == 0 ? buffer_text(&text) : "";
    at = strstr(at, label);
    at = at ? at + strlen(label) : "";
    int64_t figure = *at >= '0' && *at <= '9' ? strtoll(at, NULL, 10) : UNKNOWN;
    buffer_free(&text);
    return figure;
}

int64_t memory_limit_kills(const struct memory_limit *limit)
{
    return limit->counter ? read_figure(limit->counter, "\noom_kill ") : UNKNOWN;
}

/* In a container only the top of the path may be there. A batch system removes a task's own cgroup
 * as the task ends, so the counter is that of the one with the limit, where that will do. */
struct memory_limit memory_limit_find(struct report *text, const char *cgroups, const char *root)
{
    struct memory_limit found = {.bytes = UNKNOWN};
    const struct version *version = &versions[!strstr(cgroups, versions[0].line)];
    const char *own = strstr(cgroups, version->line);
    if (!own)
        return found;
    own += strlen(version->line);
    for (int length = (int)strcspn(own, "\n"); length >= 0;) {
        char path[PATH_MAX];
        snprintf(path, sizeof path, "%s%s%.*s/%s", root, version->mount, length, own,
                 version->limit);
        int64_t bytes = read_figure(path, "");
        bool is_tighter = bytes > 0 && bytes < (found.bytes > 0 ? found.bytes : NO_LIMIT);
        found.bytes = is_tighter ? bytes : found.bytes;
        snprintf(path, sizeof path, "%s%s%.*s/%s", root, version->mount, length, own,
                 version->counter);
        if ((!found.counter || (is_tighter && version->counts_below)) &&
            memory_limit_kills(&(struct memory_limit){path, UNKNOWN}) != UNKNOWN)
            found.counter = report_text(text, path);
        while (--length >= 0 && own[length] != '/')
            ;
    }
    return found;
}
