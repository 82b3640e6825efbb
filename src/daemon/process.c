#include "daemon/process.h"

#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "daemon/port-owner.h"
#include "launch/as-typed.h"
#include "launch/launcher.h"
#include "launch/recorded.h"
#include "util/base.h"
#include "util/buffer.h"
#include "util/text.h"

int process_read(struct buffer *out, int folder, const char *name)
{
    char path[64];
    snprintf(path, sizeof path, "/proc/self/fd/%d/%s", folder, name);
    return buffer_read_file(out, path, 4 << 20);
}

pid_t process_id(int folder)
{
    struct buffer stat = {0};
    process_read(&stat, folder, "stat");
    pid_t pid = stat.size ? (pid_t)strtol(stat.data, NULL, 10) : -1;
    buffer_free(&stat);
    return pid;
}

bool process_exists(int folder)
{
    return faccessat(folder, "stat", F_OK, 0) == 0;
}

const char *process_command(struct report *text, int folder)
{
    struct buffer words = {0}, line = {0};
    if (process_read(&words, folder, "cmdline") == 0) {
        for (size_t at = 0; at < words.size; at += strlen(words.data + at) + 1)
            buffer_shell_word(&line, words.data + at);
    }
    const char *command = report_text(text, line.data);
    buffer_free(&words);
    buffer_free(&line);
    return command;
}

const char *process_directory(struct report *text, int folder)
{
    char path[PATH_MAX] = "";
    return readlinkat(folder, "cwd", path, sizeof path - 1) > 0 ? report_text(text, path) : NULL;
}

/* A field of /proc/PID/stat, numbered as in proc(5), or -1. The second is a name in brackets. */
static int64_t stat_field(const struct buffer *stat, int number)
{
    const char *at = strrchr(buffer_text(stat), ')');
    for (int field = 2; at && field < number; field++)
        at = strchr(at + 1, ' ');
    return at ? strtoll(at, NULL, 10) : -1;
}

enum {
    STAT_PARENT = 4,
    STAT_USER_TIME = 14,
    STAT_SYSTEM_TIME = 15,
    STAT_THREADS = 20,
    STAT_RESIDENT = 24
};

static double cpu_seconds_in(const struct buffer *stat)
{
    int64_t ticks = stat_field(stat, STAT_USER_TIME) + stat_field(stat, STAT_SYSTEM_TIME);
    return (double)ticks / (double)sysconf(_SC_CLK_TCK);
}

struct process_state process_state(int folder)
{
    struct buffer stat = {0};
    struct process_state state = {0};
    if (process_read(&stat, folder, "stat") == 0 && stat_field(&stat, STAT_THREADS) > 0)
        state = (struct process_state){cpu_seconds_in(&stat),
                                       (double)stat_field(&stat, STAT_USER_TIME) /
                                           (double)sysconf(_SC_CLK_TCK),
                                       stat_field(&stat, STAT_THREADS), strrchr(stat.data, ')')[2]};
    buffer_free(&stat);
    return state;
}

void process_usage(struct rank *row, int folder)
{
    struct buffer stat = {0};
    if (process_read(&stat, folder, "stat") == 0 && stat_field(&stat, STAT_RESIDENT) > 0) {
        row->cpu_seconds = cpu_seconds_in(&stat);
        row->memory = stat_field(&stat, STAT_RESIDENT) * sysconf(_SC_PAGESIZE);
    }
    buffer_free(&stat);
}

/* The text is a process's name, up to a closing bracket. */
static bool is_launcher(const char *text)
{
    char name[32];
    const struct launcher *which;
    text_part_or_empty(name, sizeof name, text, strcspn(text, ")"));
    return launcher_by_name(name, NULL, &which);
}

int process_launcher_folder(int folder)
{
    int process = openat(folder, ".", O_PATH | O_CLOEXEC);
    for (int depth = 1; process >= 0; depth++) {
        struct buffer stat = {0};
        char parent[32];
        process_read(&stat, process, "stat");
        const char *name = strchr(buffer_text(&stat), '(');
        bool found = name && is_launcher(name + 1);
        snprintf(parent, sizeof parent, "../%lld", (long long)stat_field(&stat, STAT_PARENT));
        buffer_free(&stat);
        if (found)
            break;
        close(process);
        process = depth == 8 ? -1 : openat(folder, parent, O_PATH | O_CLOEXEC);
    }
    return process;
}

static const char *recorded_environment(struct report *text, int folder)
{
    struct buffer all = {0}, lines = {0};
    if (process_read(&all, folder, "environ") == 0 && all.size)
        buffer_printf(&lines, "\n");
    for (size_t at = 0; lines.size && at < all.size; at += strlen(all.data + at) + 1) {
        if (recorded_name(all.data + at))
            buffer_printf(&lines, "%s\n", all.data + at);
    }
    const char *kept = report_text(text, lines.data);
    buffer_free(&all);
    buffer_free(&lines);
    return kept;
}

static const char *allowed_cpus(struct report *text, int folder)
{
    static const char label[] = "\nCpus_allowed_list:\t";
    struct buffer status = {0};
    process_read(&status, folder, "status");
    const char *at = strstr(buffer_text(&status), label);
    if (at) {
        at += strlen(label);
        at = report_printf(text, "%.*s", (int)strcspn(at, "\n"), at);
    }
    buffer_free(&status);
    return at;
}

const char *process_launcher(struct report *text, int folder, const char **environment,
                             const char **cpus)
{
    struct report raw = {0};
    const char *command = getenv("MPIT_LAUNCHER"), *name;
    int launcher = process_launcher_folder(folder), port = launch_port_of_launcher(&name);
    if (launcher < 0 && port > 0 && !command)
        launcher = port_owner_open(name, port);
    if (launcher >= 0) {
        *environment = recorded_environment(text, launcher);
        *cpus = allowed_cpus(text, launcher);
        command = command ? command : process_command(&raw, launcher);
        close(launcher);
    }
    command = launch_as_typed(text, command);
    report_free(&raw);
    return command;
}

/* It reads only the link, since the file's own file system may be stalled. */
const char *process_launcher_input(struct report *text, int folder)
{
    char path[PATH_MAX] = "";
    int launcher = process_launcher_folder(folder);
    if (launcher < 0)
        return NULL;
    bool is_file = readlinkat(launcher, "fd/0", path, sizeof path - 1) > 0 && *path == '/' &&
                   (!starts_with(path, "/dev/") || starts_with(path, "/dev/shm/")) &&
                   !strstr(path, " (deleted)");
    close(launcher);
    return is_file ? report_text(text, path) : NULL;
}

struct cpus process_launcher_cpus(int folder)
{
    struct report text = {0};
    struct buffer stat = {0};
    char parent[32];
    int starter = process_launcher_folder(folder);
    if (starter < 0 && process_read(&stat, folder, "stat") == 0) {
        snprintf(parent, sizeof parent, "../%lld", (long long)stat_field(&stat, STAT_PARENT));
        starter = openat(folder, parent, O_PATH | O_CLOEXEC);
    }
    struct cpus cpus = cpus_parse(starter >= 0 ? allowed_cpus(&text, starter) : NULL);
    if (starter >= 0)
        close(starter);
    buffer_free(&stat);
    report_free(&text);
    return cpus;
}
