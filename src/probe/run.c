#include "probe/run.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <unistd.h>

#include "util/base.h"
#include "util/spawn.h"
#include "vars/library-files.h"
#include "vars/probe-protocol.h"

enum { OUTPUT_SHOWN = 700 };

static volatile sig_atomic_t interrupted;

static void interrupt(int signal)
{
    interrupted = signal;
}

bool runner_interrupted(void)
{
    return interrupted;
}

/* It is under MPIT_HOME, which the ranks of a job on several hosts can all see. */
int runner_open(struct runner *runner, struct mpit_error *err)
{
    if (path_in_home(runner->folder, "libraries", err) < 0 ||
        path_make_directory(runner->folder, err) < 0 ||
        path_in_home(runner->folder, "libraries/probe.XXXXXX", err) < 0)
        return -1;
    if (!mkdtemp(runner->folder))
        return FAIL(err, "cannot create %s: %s", runner->folder, strerror(errno));
    setenv(PROBE_FOLDER, runner->folder, 1);
    setenv("MPIT_SITE_DIR", "", 1);
    setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
    signal(SIGINT, interrupt);
    signal(SIGTERM, interrupt);
    signal(SIGHUP, interrupt);
    return 0;
}

static void empty_folder(const struct runner *runner)
{
    DIR *folder = opendir(runner->folder);
    if (!folder)
        return;
    for (const struct dirent *entry; (entry = readdir(folder));)
        unlinkat(dirfd(folder), entry->d_name, 0);
    closedir(folder);
}

void runner_close(struct runner *runner)
{
    empty_folder(runner);
    rmdir(runner->folder);
}

struct path {
    char s[PATH_MAX + 32];
};

static struct path file_in(const struct runner *runner, const char *name, size_t number)
{
    struct path path;
    snprintf(path.s, sizeof path.s, "%s/%s.%zu", runner->folder, name, number);
    return path;
}

static int offer(const struct runner *runner, const char *const *names, size_t count, size_t batch,
                 struct mpit_error *err)
{
    int status = 0;
    for (size_t first = 0, number = 0; status == 0 && first < count; first += batch) {
        struct buffer list = {0};
        for (size_t i = first; i < LESSER(first + batch, count); i++)
            buffer_item(&list, "\n", names[i]);
        status = library_file_write(file_in(runner, "todo", number++).s, &list, err);
        buffer_free(&list);
    }
    return status;
}

static void collect(struct runner *runner, struct measured *seen)
{
    runner->batches_taken = 0;
    while (access(file_in(runner, "taken", runner->batches_taken).s, F_OK) == 0)
        runner->batches_taken++;
    for (size_t number = 0; number < GREATER(runner->batches_taken, 1); number++) {
        struct measured done = {0};
        measured_read(&done, file_in(runner, "done", number).s, &(struct job){0});
        FOR_EACH (row, done) {
            const struct measurement *before = measured_find(seen, row->name);
            measured_set(seen, row->name, row->seen | (before ? before->seen : 0));
        }
        measured_free(&done);
    }
}

static int fail_with_output(const struct runner *runner, const char *how, struct mpit_error *err)
{
    struct buffer output = {0};
    buffer_read_file(&output, file_in(runner, "output", 0).s, 1 << 20);
    error_set(err, "%s %s%s%s", *runner->command, how, output.size ? "; its output ends:\n" : "",
              buffer_text(&output) + output.size - LESSER(output.size, OUTPUT_SHOWN));
    buffer_free(&output);
    return -1;
}

int runner_run(struct runner *runner, const char *const *names, size_t count, size_t batch,
               struct measured *seen, struct mpit_error *err)
{
    int64_t started = clock_ns();
    empty_folder(runner);
    if (offer(runner, names, count, batch, err) < 0)
        return -1;
    struct child job = {
        .argv = (const char *const *)runner->command,
        .fd = open(file_in(runner, "output", 0).s, O_WRONLY | O_CREAT | O_CLOEXEC, 0600),
        .own_group = true,
        .seconds = runner->timeout,
        .interrupted = &interrupted};
    if (job.fd < 0)
        return FAIL(err, "cannot write in %s: %s", runner->folder, strerror(errno));
    int status = spawn_start(&job, err);
    close(job.fd);
    if (status < 0)
        return -1;
    bool succeeded = spawn_finish(&job);
    runner->seconds = seconds_of(clock_ns() - started);
    if (!succeeded)
        return fail_with_output(
            runner, job.given_up ? "did not end in time (see --timeout)" : "failed", err);
    collect(runner, seen);
    return 0;
}
