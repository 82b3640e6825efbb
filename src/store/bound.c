#include "store/bound.h"

#include <fcntl.h>
#include <math.h>
#include <sys/stat.h>
#include <unistd.h>

#include "model/value.h"
#include "store/logs.h"
#include "store/store.h"
#include "util/base.h"
#include "util/text.h"

#define SILENT_TOO_LONG                                                                            \
    (7 * 86400.0)        /* a job that runs writes twice a minute, unless suspended                \
                          */
#define LOGS_A_SECOND 20 /* that all of a user's jobs together look at, on average */
#define LONGEST_PAUSE 3600

static double bytes_in(const char *typed)
{
    static const struct variable size = {.name = "a size", .type = "unsigned long", .count = 1};
    char value[VALUE_ROOM];
    return value_parse(&size, typed, value, NULL) == 0 ? strtod(value, NULL) : NAN;
}

static bool read_one(double *bound, const char *name, double (*parse)(const char *),
                     const char *example, struct mpit_error *err)
{
    const char *typed = text_or(getenv(name), "");
    double parsed = *typed ? parse(typed) : INFINITY;
    *bound = parsed > 0 ? parsed : INFINITY;
    if (!(parsed > 0))
        error_set(err, "%s is '%.100s', and not like %s, so it removes no log", name, typed,
                  example);
    return parsed > 0;
}

int bound_read(struct bound *bound, struct mpit_error *err)
{
    bool size = read_one(&bound->bytes, "MPIT_LOGS_MAX_SIZE", bytes_in, "500M or 2G", err);
    bool age = read_one(&bound->seconds, "MPIT_LOGS_MAX_AGE", text_read_age, "30d or 12w", err);
    return size && age ? 0 : -1;
}

bool bound_is_set(struct bound bound)
{
    return isfinite(bound.bytes) || isfinite(bound.seconds);
}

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
