/* lib/mpit/follow PID, which mpit-run leaves behind as it becomes the launcher. It says on stderr
 * when a job of that launcher is stuck or has crashed. It reads the logs, so it costs the job and
 * its daemon nothing, and works from any host. */
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "client/ask.h"
#include "client/job.h"
#include "client/warn.h"
#include "diagnose/deaths.h"
#include "diagnose/findings.h"
#include "launch/follower.h"
#include "model/stuck.h"
#include "proc/wait-status.h"
#include "util/base.h"
#include "util/task.h"
#include "util/text-table.h"

#define LOOK_MS 250
#define LONGEST_SEARCH_PAUSE (5 * NS_PER_S)
/* A network file system may hide that a file has changed. */
#define REREAD_INTERVAL (10 * NS_PER_S)
#define LAST_SEARCH (NS_PER_S / 3)
#define LAST_LOOK (3 * NS_PER_S / 2) /* after the launcher's end; stderr is open for that long */
#define CLOCK_SLACK 120.0

enum { MOST_JOBS = 256 };

struct own_job {
    struct job_ref ref;
    struct timespec changed;
    int64_t read;
    bool is_told_stuck, is_over;
};

static struct {
    pid_t pid;
    int pid_fd, folder;
} launcher;

static const char *run;
static double started, stuck_after;
static struct own_job jobs[MOST_JOBS];
static struct buffer known_ids;

static bool launcher_has_ended(int wait_ms)
{
    bool ended = poll(&(struct pollfd){launcher.pid_fd, POLLIN, 0}, 1, wait_ms) > 0;
    return ended || (launcher.pid_fd < 0 && kill(launcher.pid, 0) < 0 && errno == ESRCH);
}

static void consider(const struct log_entry *entry)
{
    struct job_ref ref = job_from_entry(&(struct job_entry){.log = *entry});
    struct report log = {0};
    struct own_job *vacant = jobs;
    while (vacant < jobs + MOST_JOBS && *vacant->ref.id && !vacant->is_over)
        vacant++;
    if (job_read_log(&ref, &log, PART_JOB, NULL) == 0 && log.jobs.rows->mpit_version) {
        buffer_item(&known_ids, " ", ref.id);
        if (same(log.jobs.rows->run, run) && vacant < jobs + MOST_JOBS)
            *vacant = (struct own_job){.ref = ref};
    }
    report_free(&log);
}

static void search(void)
{
    struct log_entry *entries = NULL;
    size_t count = 0;
    logs_list(&entries, &count, NULL);
    for (size_t i = 0; i < count && !(logs_started(&entries[i]) < started - CLOCK_SLACK); i++) {
        if (!strstr(buffer_text(&known_ids), entries[i].id))
            consider(&entries[i]);
    }
    free(entries);
}

/* In one write, so that the job's own output does not break into it. */
static void say(struct text_table *table)
{
    struct buffer text = {0};
    enum style style;
    const char *line;
    for (size_t at = 0; (line = text_table_next(table, &at, &style));)
        buffer_printf(&text, "mpit-run: %s\n", line);
    fputs(buffer_text(&text), stderr);
    buffer_free(&text);
    text_table_free(table);
}

static void tell(struct own_job *job)
{
    struct report rows = {0};
    struct text_table table = {0};
    job->ref.has_daemon = daemon_is_there(job->ref.id);
    if (job_read(&job->ref, &rows, PART_COUNTERS | PART_WAITS | PART_STACKS | PART_DEATHS, NULL) ==
        0)
        findings_add(&rows);
    const struct job *row = rows.jobs.rows;
    if (row && row->ending)
        text_table_line(&table, STYLE_PLAIN, "job %s: %s", job->ref.id, ending_phrase(row).s);
    else if (row && row->stuck_seconds > 0)
        text_table_line(&table, STYLE_PLAIN, "job %s has made no progress for %s", job->ref.id,
                        text_duration(row->stuck_seconds).s);
    job->is_told_stuck = table.lines.size;
    FOR_EACH (finding, rows.findings) {
        if (!job->is_told_stuck || !finding_is_fatal(finding) ||
            (same(finding->kind, "killed") && row->ending != ENDING_OUT_OF_MEMORY))
            continue;
        if (!same(finding->kind, "crash") && !same(finding->kind, "killed"))
            text_table_wrap(&table, STYLE_PLAIN, "  ", finding->title, 110);
        text_table_wrap(&table, STYLE_PLAIN, "  ", text_or(finding->evidence, ""), 110);
    }
    if (job->is_told_stuck)
        text_table_line(&table, STYLE_PLAIN, "  For more: mpit-report %s", job->ref.id);
    say(&table);
    report_free(&rows);
}

/* The user knows of an interrupt, and the launcher reports an exit status by itself. */
static bool is_worth_telling(const struct own_job *job, const struct job *row)
{
    if (row->ending == ENDING_TERMINATED || row->ending == ENDING_KILLED ||
        row->ending == ENDING_UNKNOWN || (!row->ending && row->sigterm > 0))
        return row->stuck_seconds > 0 && !job->is_told_stuck;
    if (row->ending)
        return row->ending != ENDING_EXIT_AFTER_FINALIZE;
    return row->stuck_seconds >= stuck_after && !job->is_told_stuck;
}

static void take_row(struct own_job *job, const struct job *row)
{
    if (is_worth_telling(job, row)) {
        tell(job);
    } else if (job->is_told_stuck && !row->ending && !(row->stuck_seconds > 0)) {
        fprintf(stderr, "mpit-run: job %s has moved on\n", job->ref.id);
        job->is_told_stuck = false;
        stuck_after *= 2; /* such stalls may be part of the program */
    }
    job->is_over = row->ending || row->state == JOB_LOST;
}

/* False if no job is known to be running. */
static bool look(bool is_last)
{
    bool any = false;
    for (struct own_job *job = jobs; job < jobs + MOST_JOBS && *job->ref.id; job++) {
        struct stat file;
        struct report rows = {0};
        if (job->is_over || stat(job->ref.log, &file) < 0)
            continue;
        if (is_last || memcmp(&file.st_mtim, &job->changed, sizeof job->changed) != 0 ||
            clock_ns() - job->read > REREAD_INTERVAL) {
            job->changed = file.st_mtim;
            job->read = clock_ns();
            if (job_read_log(&job->ref, &rows, PART_JOB, NULL) == 0)
                take_row(job, rows.jobs.rows);
            job->is_over |= rows.jobs.count && rows.jobs.rows->state == JOB_FINISHED &&
                            (is_last || clock_wall() - rows.jobs.rows->updated > 2 * stuck_after);
        }
        any |= !job->is_over;
        report_free(&rows);
    }
    return any;
}

static void follow(void *unused)
{
    (void)unused;
    for (int64_t pause = NS_PER_S / 4, next = clock_ns(); !launcher_has_ended(LOOK_MS);) {
        if (clock_ns() >= next) {
            search();
            next = clock_ns() + pause;
            pause = LESSER(pause + pause / 4, LONGEST_SEARCH_PAUSE);
        }
        if (look(false))
            next = GREATER(next, clock_ns() + pause - LOOK_MS * NS_PER_MS);
    }
    /* A job that crashes as it starts is logged only after its launcher has gone. */
    int64_t deadline = clock_ns() + LAST_SEARCH;
    for (search(); !*jobs->ref.id && clock_ns() < deadline; search())
        sleep_ns(20 * NS_PER_MS);
    while (look(true))
        sleep_ns(10 * NS_PER_MS);
}

int main(int argc, char **argv)
{
    char folder[64];
    int status;
    run = getenv("MPIT_RUN");
    if (argc != 2 || !run || (launcher.pid = (pid_t)strtol(argv[1], NULL, 10)) <= 0) {
        fputs("This is a part of mpit, which mpit-run leaves to watch for hangs.\n", stderr);
        return 2;
    }
    dup2(FOLLOWER_STDERR, STDERR_FILENO);
    close(FOLLOWER_STDERR);
    snprintf(folder, sizeof folder, "/proc/%d", launcher.pid);
    launcher.folder = open(folder, O_PATH | O_CLOEXEC);
    launcher.pid_fd = (int)syscall(SYS_pidfd_open, launcher.pid, 0);
    client_is_interactive = true;
    started = clock_wall();
    stuck_after = stuck_limits(NULL).save;

    /* That thread may be held up by the file system, and whoever reads stderr waits for its end. */
    struct task *task = task_start(follow, "", 1);
    while (task && !launcher_has_ended(launcher.pid_fd < 0 ? LOOK_MS : -1))
        ;
    if (!wait_status_read(launcher.folder, launcher.pid_fd, &status) || status)
        task_finish(&task, &(char){0}, clock_ns() + LAST_LOOK);
    _exit(0);
}
