#include "proc/threads.h"

#include <dirent.h>
#include <fcntl.h>
#include <inttypes.h>
#include <sched.h>
#include <stdio.h>
#include <unistd.h>

#include "util/base.h"
#include "util/text.h"

enum { BUSY_PART = 10 };

struct walk {
    DIR *threads;
    bool ids_are_ours; /* this /proc is that of our PID namespace */
    struct thread_times times;
    struct cpus cpus;
};

static bool read_entry(const struct walk *walk, const char *name, char *text, size_t room)
{
    char path[64];
    snprintf(path, sizeof path, "%" PRId64 "/%s", walk->times.id, name);
    int fd = openat(dirfd(walk->threads), path, O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return false;
    ssize_t size = read(fd, text, room - 1);
    close(fd);
    text[GREATER(size, 0)] = '\0';
    return size > 0;
}

/* The system call takes a twentieth of the time that the file does. */
static void read_cpus(struct walk *walk)
{
    static const char label[] = "\nCpus_allowed_list:\t";
    char status[4096];
    walk->cpus = (struct cpus){0};
    if (walk->ids_are_ours) {
        sched_getaffinity((pid_t)walk->times.id, sizeof walk->cpus, (cpu_set_t *)&walk->cpus);
    } else if (read_entry(walk, "status", status, sizeof status)) {
        const char *line = strstr(status, label);
        walk->cpus = cpus_parse(line ? line + sizeof label - 1 : NULL);
    }
}

static struct walk walk_begin(int folder, pid_t pid)
{
    int fd = openat(folder, "task", O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    struct walk walk = {.threads = fd < 0 ? NULL : fdopendir(fd)};
    if (walk.threads)
        walk.ids_are_ours = pid > 0 && faccessat(fd, text_number(pid).s, F_OK, 0) == 0;
    else if (fd >= 0)
        close(fd);
    return walk;
}

static bool walk_next(struct walk *walk)
{
    for (const struct dirent *entry; walk->threads && (entry = readdir(walk->threads));) {
        char text[96], *rest;
        walk->times = (struct thread_times){.id = strtoll(entry->d_name, NULL, 10)};
        if (walk->times.id <= 0)
            continue;
        if (read_entry(walk, "schedstat", text, sizeof text)) {
            walk->times.run_ns = strtoll(text, &rest, 10);
            walk->times.wait_ns = strtoll(rest, &rest, 10);
            walk->times.switches = strtoll(rest, NULL, 10);
        }
        read_cpus(walk);
        return true;
    }
    if (walk->threads)
        closedir(walk->threads);
    return false;
}

static int open_own_folder(void)
{
    return open("/proc/self", O_PATH | O_CLOEXEC);
}

void threads_start(struct threads_start *start, struct threads_reading *reading)
{
    int folder = open_own_folder();
    *reading = (struct threads_reading){.busy = -1};
    start->time = clock_ns();
    for (struct walk walk = walk_begin(folder, getpid()); walk_next(&walk); reading->count++) {
        if (start->count < COUNT_OF(start->each))
            start->each[start->count++] = walk.times;
        cpus_add(&reading->cpus, &walk.cpus);
    }
    if (folder >= 0)
        close(folder);
}

static int64_t growth(int64_t now, int64_t before)
{
    return before >= 0 && before <= now ? now - before : now;
}

static struct thread_times since(struct thread_times times, const struct threads_start *start)
{
    uint32_t count = start->count;
    for (uint32_t i = 0; i < LESSER(count, COUNT_OF(start->each)); i++) {
        struct thread_times before = start->each[i];
        if (before.id == times.id)
            return (struct thread_times){times.id, growth(times.run_ns, before.run_ns),
                                         growth(times.wait_ns, before.wait_ns),
                                         growth(times.switches, before.switches)};
    }
    return times;
}

static void add_busy(struct threads_reading *reading, const struct walk *thread)
{
    reading->busy_run_ns += thread->times.run_ns;
    reading->busy_wait_ns += thread->times.wait_ns;
    reading->busy_switches += thread->times.switches;
    cpus_add(&reading->busy_cpus, &thread->cpus);
}

static int64_t wanted_ns(const struct walk *thread)
{
    return thread->times.run_ns + thread->times.wait_ns;
}

void threads_read(struct threads_reading *reading, int folder, pid_t pid,
                  const struct threads_start *start)
{
    struct walk busiest = {0};
    bool has_times = false;
    *reading = (struct threads_reading){.ns = growth(clock_ns(), start->time)};
    for (struct walk walk = walk_begin(folder, pid); walk_next(&walk); reading->count++) {
        has_times |= walk.times.run_ns > 0;
        walk.times = since(walk.times, start);
        cpus_add(&reading->cpus, &walk.cpus);
        if (!reading->count || wanted_ns(&walk) > wanted_ns(&busiest))
            busiest = walk;
        if (wanted_ns(&walk) > reading->ns / BUSY_PART) {
            reading->busy++;
            add_busy(reading, &walk);
        }
    }
    reading->wait_ns = busiest.times.wait_ns;
    if (!reading->busy)
        add_busy(reading, &busiest);
    if (!has_times)
        reading->busy = -1;
}

void threads_read_own(struct threads_reading *reading, const struct threads_start *start)
{
    int folder = open_own_folder();
    threads_read(reading, folder, getpid(), start);
    if (folder >= 0)
        close(folder);
}
