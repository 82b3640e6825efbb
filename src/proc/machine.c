#include "proc/machine.h"

#include <ctype.h>
#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <unistd.h>

#include "util/base.h"
#include "util/text.h"

/* Replaces what the buffer held, and gives its text, which is empty if the file cannot be read. */
PRINTF_LIKE(2, 3) static char *read_file(struct buffer *text, const char *format, ...)
{
    static char nothing[1];
    char path[PATH_MAX];
    va_list args;
    va_start(args, format);
    vsnprintf(path, sizeof path, format, args);
    va_end(args);
    text->size = 0;
    return buffer_read_file(text, path, 4 << 20) == 0 && text->size ? text->data : nothing;
}

void machine_cores(struct buffer *out, const char *root, const struct cpus *cpus)
{
    struct buffer file = {0}, cores = {0};
    struct cpus done = {0};
    for (int cpu = cpus_next(cpus, 0); cpu >= 0; cpu = cpus_next(cpus, cpu + 1)) {
        if (cpus_has(&done, cpu))
            continue;
        struct cpus core = cpus_parse(read_file(
            &file, "%s/sys/devices/system/cpu/cpu%d/topology/thread_siblings_list", root, cpu));
        if (!cpus_has(&core, cpu))
            break;
        for (size_t i = 0; i < COUNT_OF(core.bits); i++)
            core.bits[i] &= cpus->bits[i];
        buffer_item(&cores, " ", "");
        cpus_text(&cores, &core);
        cpus_add(&done, &core);
    }
    if (cores.size && cpus_within(cpus, &done))
        buffer_add(out, cores.data, cores.size);
    buffer_free(&file);
    buffer_free(&cores);
}

struct numa_nodes machine_numa_nodes(const char *root)
{
    struct buffer file = {0};
    struct cpus online = cpus_parse(read_file(&file, "%s/sys/devices/system/node/online", root));
    struct numa_nodes nodes = {.rows = calloc((size_t)cpus_count(&online) + 1, sizeof *nodes.rows)};
    for (int node = cpus_next(&online, 0); nodes.rows && node >= 0;
         node = cpus_next(&online, node + 1)) {
        const char *list =
            read_file(&file, "%s/sys/devices/system/node/node%d/cpulist", root, node);
        nodes.rows[nodes.count++] = (struct numa_node){node, cpus_parse(list)};
    }
    buffer_free(&file);
    return nodes;
}

void machine_cpu_times(struct cpu_times *times, const char *root)
{
    enum { IDLE = 3, IO_WAIT = 4, STOLEN = 7, COLUMNS };
    struct buffer file = {0};
    double tick = 1.0 / (double)sysconf(_SC_CLK_TCK);
    times->known = (struct cpus){0};
    for (char *rest = read_file(&file, "%s/proc/stat", root), *at; (at = strsep(&rest, "\n"));) {
        if (!starts_with(at, "cpu") || !isdigit((unsigned char)at[3]))
            continue;
        long cpu = strtol(at + 3, &at, 10);
        double ticks[COLUMNS];
        for (size_t i = 0; i < COLUMNS; i++)
            ticks[i] = (double)strtoll(at, &at, 10);
        if (cpu >= MOST_CPUS)
            break;
        cpus_put(&times->known, cpu);
        times->idle[cpu] = (ticks[IDLE] + ticks[IO_WAIT]) * tick;
        times->stolen[cpu] = ticks[STOLEN] * tick;
    }
    buffer_free(&file);
}

/* In CPUs, or NAN. Version 2 writes "max" for no limit, and version 1 writes -1. */
static double quota_in(const char *folder)
{
    struct buffer file = {0};
    char *rest;
    double quota = strtod(read_file(&file, "%s/cpu.max", folder), &rest);
    double period = strtod(rest, NULL);
    if (!file.size) {
        quota = strtod(read_file(&file, "%s/cpu.cfs_quota_us", folder), NULL);
        period = strtod(read_file(&file, "%s/cpu.cfs_period_us", folder), NULL);
    }
    buffer_free(&file);
    return quota > 0 && period > 0 ? quota / period : NAN;
}

/* The mount shows the hierarchy from `shown` on, which in a container is not its top. */
static void look_in_mount(struct quota *quota, const char *root, const char *mount,
                          const char *shown, const char *cgroup)
{
    char folder[PATH_MAX];
    if (!starts_with(cgroup, shown))
        return;
    size_t top = strlen(root) + strlen(mount);
    snprintf(folder, sizeof folder, "%s%s%s", root, mount,
             cgroup + (same(shown, "/") ? 0 : strlen(shown)));
    for (char *end = folder + strlen(folder); end && end >= folder + top;
         end = strrchr(folder, '/')) {
        *end = '\0';
        double cpus = quota_in(folder);
        if (cpus < quota->cpus || (isnan(quota->cpus) && !isnan(cpus))) {
            quota->cpus = cpus;
            text_copy_or_empty(quota->folder, sizeof quota->folder, folder);
        }
    }
}

/* A line is "ID PARENT DEVICE SHOWN MOUNT ... - TYPE SOURCE OPTIONS". */
static void look_in_mounts(struct quota *quota, const char *root, const char *cgroup, bool is_v2)
{
    struct buffer file = {0};
    for (char *rest = read_file(&file, "%s/proc/self/mountinfo", root), *line;
         (line = strsep(&rest, "\n"));) {
        const char *words[5], *type = strstr(line, is_v2 ? " - cgroup2 " : " - cgroup ");
        if (!type || !(is_v2 || text_in_list(strrchr(type, ' ') + 1, "cpu")))
            continue;
        for (size_t i = 0; i < COUNT_OF(words); i++)
            words[i] = text_or(strsep(&line, " "), "");
        look_in_mount(quota, root, words[4], words[3], cgroup);
    }
    buffer_free(&file);
}

/* A line is "ID:CONTROLLERS:PATH", with no controllers in version 2. */
void machine_quota(struct quota *quota, const char *root)
{
    struct buffer file = {0};
    *quota = (struct quota){.cpus = NAN};
    for (char *rest = read_file(&file, "%s/proc/self/cgroup", root), *line;
         (line = strsep(&rest, "\n"));) {
        strsep(&line, ":");
        const char *controllers = strsep(&line, ":");
        if (line && (!*controllers || text_in_list(controllers, "cpu")))
            look_in_mounts(quota, root, line, !*controllers);
    }
    buffer_free(&file);
}

double machine_throttled_seconds(const struct quota *quota)
{
    static const char v1[] = "throttled_time ", v2[] = "throttled_usec ";
    struct buffer file = {0};
    const char *text = *quota->folder ? read_file(&file, "%s/cpu.stat", quota->folder) : "";
    const char *nanoseconds = strstr(text, v1), *microseconds = strstr(text, v2);
    double seconds = nanoseconds    ? strtod(nanoseconds + sizeof v1 - 1, NULL) / 1e9
                     : microseconds ? strtod(microseconds + sizeof v2 - 1, NULL) / 1e6
                                    : NAN;
    buffer_free(&file);
    return seconds;
}
