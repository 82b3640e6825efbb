#include "launch/alone.h"

#include <dirent.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "util/base.h"
#include "util/buffer.h"
#include "util/text.h"

enum { MOST_ANCESTORS = 8, LONGEST_ENTRY = 1 << 22 };

static int number_in(const char *name)
{
    const char *value = name ? getenv(name) : NULL;
    return value && *value ? (int)strtol(value, NULL, 10) : -1;
}

static const char *task_variable(const struct launcher *launcher)
{
    return text_or(launcher->task_variable, launcher->variables[RANK_IN_JOB]);
}

/* Others set some of a launcher's variables too, but not the count on the host. */
static bool started_us(const struct launcher *launcher)
{
    const char *here = launcher->variables[RANKS_ON_HOST];
    return number_in(launcher->variables[RANKS_IN_JOB]) > 0 &&
           number_in(task_variable(launcher)) >= 0 && (!here || getenv(here));
}

struct launch_task launch_task_of_process(const char *library)
{
    const struct launcher *launcher = launcher_of_library(library);
    for (const struct launcher *const *each = launchers; *each && !started_us(launcher); each++)
        launcher = *each;
    struct launch_task task = {launcher, number_in(task_variable(launcher)),
                               number_in(launcher->variables[RANKS_IN_JOB])};
    bool in_shell = launcher->protocol_option && getenv("SLURM_PTY_PORT");
    return started_us(launcher) && task.count > 1 && !in_shell ? task : (struct launch_task){0};
}

/* A process is named by its folder in /proc. The caller frees what it reads. */
static struct buffer entry_of(const char *process, const char *entry)
{
    char path[300];
    struct buffer text = {0};
    snprintf(path, sizeof path, "/proc/%s/%s", process, entry);
    buffer_read_file(&text, path, LONGEST_ENTRY);
    return text;
}

/* Of a file or a folder that the process has open; 0 for anything else. */
static uint64_t identity_of(const char *process, const char *entry)
{
    char path[300];
    struct stat file;
    snprintf(path, sizeof path, "/proc/%s/%s", process, entry);
    return stat(path, &file) == 0 && (S_ISREG(file.st_mode) || S_ISDIR(file.st_mode))
               ? hash_mix(file.st_dev, file.st_ino)
               : 0;
}

static int number_of_process(const char *process, const char *name)
{
    struct buffer all = entry_of(process, "environ");
    int number = -1;
    for (size_t at = 0; at < all.size; at += strlen(all.data + at) + 1) {
        if (starts_with(all.data + at, name) && all.data[at + strlen(name)] == '=')
            number = (int)strtol(all.data + at + strlen(name) + 1, NULL, 10);
    }
    buffer_free(&all);
    return number;
}

/* What a process was given to do; 0 once it has gone. */
static uint64_t work_of(const char *process)
{
    struct buffer words = entry_of(process, "cmdline");
    uint64_t folder = identity_of(process, "cwd");
    uint64_t work = hash_mix(folder, identity_of(process, "fd/0"));
    for (size_t at = 0; at < words.size; at += strlen(words.data + at) + 1)
        work = hash_text(work, words.data + at);
    work = words.size && folder ? work : 0;
    buffer_free(&words);
    return work;
}

enum likeness { NONE_SEEN, ALIKE, UNLIKE };

/* Compares this process with the launcher's others on this host that run the same program. */
static enum likeness compare_tasks(const struct launch_task *task)
{
    enum likeness likeness = NONE_SEEN;
    uint64_t program = identity_of("self", "exe"), ours = work_of("self");
    DIR *all = program ? opendir("/proc") : NULL;
    for (struct dirent *each; all && likeness != UNLIKE && (each = readdir(all));) {
        const char *other = each->d_name;
        if (*other < '1' || *other > '9' || identity_of(other, "exe") != program)
            continue;
        int number = number_of_process(other, task_variable(task->launcher));
        if (number < 0 || number == task->number ||
            number_of_process(other, task->launcher->variables[RANKS_IN_JOB]) != task->count)
            continue;
        uint64_t theirs = work_of(other);
        if (theirs)
            likeness = theirs == ours ? ALIKE : UNLIKE;
    }
    if (all)
        closedir(all);
    return likeness;
}

static bool move_to_parent(char process[16])
{
    struct buffer stat = entry_of(process, "stat");
    const char *name_end = strrchr(buffer_text(&stat), ')');
    long parent = name_end && strlen(name_end) > 4 ? strtol(name_end + 4, NULL, 10) : 0;
    snprintf(process, 16, "%d", (int)parent);
    buffer_free(&stat);
    return parent > 0;
}

static bool has_started_mpi(const char *process)
{
    struct buffer maps = entry_of(process, "maps");
    bool has = strstr(buffer_text(&maps), "/mpit/backend-");
    buffer_free(&maps);
    return has;
}

/* A process's arguments, quoted for a shell and between spaces. */
static struct buffer command_of(const char *process)
{
    struct buffer words = entry_of(process, "cmdline"), line = {0};
    for (size_t at = 0; at < words.size; at += strlen(words.data + at) + 1)
        buffer_shell_word(&line, at ? words.data + at : basename(words.data));
    buffer_free(&words);
    return line;
}

/* Whether a launch line ends with this command, or has it as one of several programs. */
static bool line_has(const char *line, const char *command)
{
    for (const char *at = line; *command && (at = strstr(at, command)); at++) {
        const char *rest = at + strlen(command);
        if (at > line && strchr(" /", at[-1]) && (!*rest || starts_with(rest, " : ")))
            return true;
    }
    return false;
}

struct descent {
    bool direct;      /* no script stays between the launcher and this process */
    bool under_mpi;   /* an MPI program started it */
    struct buffer by; /* the command of the first process that is none of the launcher's tasks */
};

static struct descent descent_of(const struct launch_task *task)
{
    struct descent descent = {.direct = true};
    char process[16] = "self";
    for (int depth = 0; depth < MOST_ANCESTORS && move_to_parent(process); depth++) {
        if (number_of_process(process, task_variable(task->launcher)) != task->number) {
            descent.by = command_of(process);
            break;
        }
        descent.direct = false;
        descent.under_mpi |= has_started_mpi(process);
    }
    return descent;
}

bool launch_task_was_meant_as_rank(const struct launch_task *task)
{
    struct descent descent = descent_of(task);
    struct buffer ours = command_of("self");
    const char *line = getenv("MPIT_LAUNCHER");
    bool named = line_has(text_or(line, buffer_text(&descent.by)), buffer_text(&ours));
    buffer_free(&descent.by);
    buffer_free(&ours);
    if (descent.under_mpi)
        return false;
    if (named && !task->launcher->protocol_option)
        return true; /* nobody runs serial programs with another MPI's launcher */
    enum likeness likeness = compare_tasks(task);
    return likeness == NONE_SEEN ? named || (descent.direct && !line) : likeness == ALIKE;
}

struct phrase launcher_phrase(const char *family, const char *library)
{
    struct phrase made = {"the launcher"};
    if (family && same(family, library))
        snprintf(made.s, sizeof made.s, "the launcher of another version");
    else if (family)
        snprintf(made.s, sizeof made.s, "%.60s's launcher", family);
    return made;
}
