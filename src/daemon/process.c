#include "daemon/process.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "core/base.h"
#include "core/buffer.h"

static int read_entry(struct buffer *out, pid_t pid, const char *name)
{
    char path[64];
    snprintf(path, sizeof path, "/proc/%d/%s", (int)pid, name);
    return buffer_read_file(out, path, 4 << 20);
}

const char *process_command(struct report *text, pid_t pid)
{
    struct buffer words = {0}, line = {0};
    if (read_entry(&words, pid, "cmdline") == 0) {
        for (size_t at = 0; at < words.size; at += strlen(words.data + at) + 1)
            buffer_shell_word(&line, words.data + at);
    }
    const char *command = report_text(text, line.data);
    buffer_free(&words);
    buffer_free(&line);
    return command;
}

const char *process_directory(struct report *text, pid_t pid)
{
    char link[64], path[PATH_MAX] = "";
    snprintf(link, sizeof link, "/proc/%d/cwd", (int)pid);
    return readlink(link, path, sizeof path - 1) > 0 ? report_text(text, path) : NULL;
}

/* A field of /proc/PID/stat, numbered as in proc(5), or -1. The second is a name in brackets. */
static int64_t stat_field(const struct buffer *stat, int number)
{
    const char *at = strrchr(buffer_text(stat), ')');
    for (int field = 2; at && field < number; field++)
        at = strchr(at + 1, ' ');
    return at ? strtoll(at, NULL, 10) : -1;
}

enum { STAT_PARENT = 4, STAT_USER_TIME = 14, STAT_SYSTEM_TIME = 15, STAT_RESIDENT = 24 };

void process_usage(struct rank *row, pid_t pid)
{
    struct buffer stat = {0};
    if (read_entry(&stat, pid, "stat") == 0 && stat_field(&stat, STAT_RESIDENT) > 0) {
        int64_t ticks = stat_field(&stat, STAT_USER_TIME) + stat_field(&stat, STAT_SYSTEM_TIME);
        row->cpu_seconds = (double)ticks / (double)sysconf(_SC_CLK_TCK);
        row->memory = stat_field(&stat, STAT_RESIDENT) * sysconf(_SC_PAGESIZE);
    }
    buffer_free(&stat);
}

static bool is_launcher(const char *name)
{
    static const char *const starts[] = {"mpirun", "mpiexec", "orterun", "prterun", "srun"};
    for (size_t i = 0; i < COUNT_OF(starts); i++) {
        if (starts_with(name, starts[i]))
            return true;
    }
    return false;
}

const char *process_launcher(struct report *text, pid_t pid)
{
    const char *from_mpit_run = getenv("MPIT_LAUNCHER");
    if (from_mpit_run)
        return report_text(text, from_mpit_run);
    bool found = false;
    for (int depth = 0; !found && pid > 1 && depth < 8; depth++) {
        struct buffer stat = {0};
        read_entry(&stat, pid, "stat");
        const char *name = strchr(buffer_text(&stat), '(');
        found = name && is_launcher(name + 1);
        if (!found)
            pid = (pid_t)stat_field(&stat, STAT_PARENT);
        buffer_free(&stat);
    }
    return found ? process_command(text, pid) : NULL;
}
