#include "store/bound.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "store/logs.h"
#include "store/store.h"
#include "util/base.h"

/* A job that runs writes twice a minute, unless it is suspended. */
#define SILENT_TOO_LONG (7 * 86400.0)
#define LOGS_A_SECOND 20 /* that all of a user's jobs together look at, on average */
#define LONGEST_PAUSE 3600

/* The file's time is that of the next turn, so a job array does not list the logs for each job. */
static void set_next_turn(const char *path, time_t pause)
{
    struct timespec next = {time(NULL) + pause, 0};
    int fd = open(path, O_WRONLY | O_CREAT | O_NOFOLLOW | O_CLOEXEC, 0600);
    if (fd < 0)
        return;
    futimens(fd, (struct timespec[]){next, next});
    close(fd);
}

static bool is_our_turn(const char *path)
{
    struct stat file;
    time_t now = time(NULL);
    return stat(path, &file) < 0 || file.st_mtime <= now || file.st_mtime > now + LONGEST_PAUSE;
}

/* A log that cannot be read may be a later release's, or locked by its job. */
static bool is_over(const char *path, double silence)
{
    struct report job = {0};
    bool over = store_read(path, &job, PART_JOB, NULL) == 0 &&
                (job_has_ended(job.jobs.rows->state) || silence > SILENT_TOO_LONG);
    report_free(&job);
    return over;
}

void bound_apply(struct bound bound)
{
    char turn[PATH_MAX], path[PATH_MAX];
    struct log_entry *entries;
    size_t count;
    if (path_in_home(turn, "jobs/.next-pruning", NULL) < 0 || !is_our_turn(turn) ||
        logs_list(&entries, &count, NULL) < 0)
        return;
    set_next_turn(turn, (time_t)LESSER(count / LOGS_A_SECOND, (size_t)LONGEST_PAUSE));
    double bytes = 0;
    for (size_t i = 0; i < count; i++) {
        struct stat file;
        if (logs_path(path, &entries[i], NULL) < 0 || lstat(path, &file) < 0 ||
            !S_ISREG(file.st_mode))
            continue;
        double silence = clock_wall() - (double)file.st_mtime;
        bool is_too_old = silence > bound.seconds;
        bytes += (double)file.st_size;
        if ((bytes > bound.bytes || is_too_old) && is_over(path, silence))
            logs_remove(path, NULL);
    }
    free(entries);
}
