#include "util/child.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include "util/base.h"

enum { GRACE_SECONDS = 5, RUN_SECONDS = 20 };

int child_start(struct child *child, const char *const *argv, int seconds, struct mpit_error *err)
{
    int ends[2];
    posix_spawn_file_actions_t files;
    *child = (struct child){.deadline = clock_ns() + seconds * NS_PER_S};
    if (pipe2(ends, O_CLOEXEC) < 0)
        return FAIL(err, "cannot run %s: %s", *argv, strerror(errno));
    posix_spawn_file_actions_init(&files);
    posix_spawn_file_actions_addopen(&files, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
    posix_spawn_file_actions_adddup2(&files, ends[1], STDOUT_FILENO);
    posix_spawn_file_actions_adddup2(&files, ends[1], STDERR_FILENO);
    int error = posix_spawnp(&child->pid, *argv, &files, NULL, (char *const *)argv, environ);
    posix_spawn_file_actions_destroy(&files);
    close(ends[1]);
    child->fd = ends[0];
    if (error)
        close(child->fd);
    return error ? FAIL(err, "cannot run %s: %s", *argv, strerror(error)) : 0;
}

const char *child_line(struct child *child)
{
    for (;;) {
        char block[4096];
        size_t left = child->output.size - child->taken;
        char *line = left ? child->output.data + child->taken : NULL;
        char *end = left ? memchr(line, '\n', left) : NULL;
        if (end) {
            *end = '\0';
            child->taken += (size_t)(end - line) + 1;
            return line;
        }
        int wait = (int)((child->deadline - clock_ns()) / NS_PER_MS);
        ssize_t got = wait > 0 && poll(&(struct pollfd){child->fd, POLLIN, 0}, 1, wait) > 0
                          ? read(child->fd, block, sizeof block)
                          : -1;
        if (got <= 0)
            return NULL;
        buffer_add(&child->output, block, (size_t)got);
    }
}

/* A launcher is asked first, since only it knows where its ranks are. */
bool child_finish(struct child *child)
{
    int status = -1;
    while (child_line(child))
        ;
    for (bool asked = false; waitpid(child->pid, &status, WNOHANG) == 0; sleep_ns(NS_PER_MS)) {
        if (clock_ns() > child->deadline) {
            kill(child->pid, asked ? SIGKILL : SIGTERM);
            child->deadline = clock_ns() + GRACE_SECONDS * NS_PER_S;
            asked = true;
        }
    }
    close(child->fd);
    buffer_free(&child->output);
    return status == 0;
}

bool child_run(struct buffer *output, const char *const *argv)
{
    struct child child;
    if (child_start(&child, argv, RUN_SECONDS, NULL) < 0)
        return false;
    for (const char *line; (line = child_line(&child));)
        buffer_item(output, "\n", line);
    return child_finish(&child);
}
