#include "client/job.h"

#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "client/ask.h"
#include "client/home.h"
#include "client/starting.h"
#include "client/status.h"
#include "client/warn.h"
#include "net/contact.h"
#include "net/control.h"
#include "net/local.h"
#include "store/store.h"
#include "util/base.h"
#include "util/text.h"

#define ANSWER_TIMEOUT 10.0
#define LOST_AFTER 120.0 /* of silence in another host's log, which is written every 30 s */

#define DIGITS "0123456789"

enum { MOST_NAMED = 8, START_SECONDS = 15 };

static void mark_daemon(struct buffer *entries, const char *id)
{
    struct job_entry *rows = (struct job_entry *)entries->data, unlogged = {.has_daemon = true};
    for (size_t i = 0; i < entries->size / sizeof *rows; i++) {
        if (same(rows[i].log.id, id)) {
            rows[i].has_daemon = true;
            return;
        }
    }
    if (!text_copy(unlogged.log.id, sizeof unlogged.log.id, id))
        return;
    size_t size = entries->size;
    buffer_add(entries, &unlogged, sizeof unlogged);
    if (!entries->failed) {
        memmove(entries->data + sizeof unlogged, entries->data, size);
        memcpy(entries->data, &unlogged, sizeof unlogged);
    }
}

static void list_sockets(const char *home, struct buffer *ids)
{
    char prefix[64];
    control_name(prefix, home, "");
    local_list(prefix, ids);
}

/* With no job on this host there is nothing to show without the home, so then it is waited for. */
static bool can_use_home(struct buffer *ids)
{
    char given[PATH_MAX] = "", real[PATH_MAX];
    path_in_home_as_given(given, NULL);
    list_sockets(given, ids);
    while (!home_answers(real)) {
        client_warn("the file system of %s does not answer; %s", given,
                    ids->size ? "only jobs that run on this host are seen" : "waiting for it");
        if (ids->size || client_is_interactive)
            return false;
        sleep_ns(50 * NS_PER_MS);
        list_sockets(given, ids);
    }
    if (!same(given, real))
        list_sockets(real, ids);
    return true;
}

static int list_entries(struct job_list *list, struct mpit_error *err)
{
    struct buffer entries = {0}, ids = {0};
    struct log_entry *logs = NULL;
    size_t count = 0;
    int status = 0;
    if (can_use_home(&ids)) {
        contact_list(&ids);
        status = logs_list(&logs, &count, err);
    }
    for (size_t i = 0; i < count; i++)
        buffer_add(&entries, &(struct job_entry){.log = logs[i]}, sizeof(struct job_entry));
    for (size_t at = 0; at < ids.size; at += strlen(ids.data + at) + 1) {
        if (daemon_is_there(ids.data + at))
            mark_daemon(&entries, ids.data + at);
    }
    free(logs);
    buffer_free(&ids);
    *list = (struct job_list){(struct job_entry *)entries.data, entries.size / sizeof *list->rows};
    return list->count ? 0 : status;
}

/* For a job whose daemon is stopped: whether all the ranks that its log has on this host are gone.
 */
static bool ranks_have_gone(const struct job_ref *job)
{
    struct report log = {0};
    size_t here = 0, gone = 0;
    if (*job->log && daemon_shares_pids(job->id) &&
        store_read(job->log, &log, PART_COUNTERS, NULL) == 0) {
        FOR_EACH (rank, log.ranks) {
            if (!same(rank->host, log.jobs.rows[0].host))
                continue;
            here++;
            gone += rank->pid > 0 && rank->pid <= INT_MAX && kill((pid_t)rank->pid, 0) < 0 &&
                    errno == ESRCH;
        }
    }
    report_free(&log);
    return here && gone == here;
}

static bool is_running(const struct job_ref *job)
{
    if (!job->has_daemon)
        return false;
    enum daemon_status status = status_of_daemon(job->id);
    return status == DAEMON_SILENT ? !ranks_have_gone(job) : status != DAEMON_ENDED;
}

static void find_running(struct job_list *list)
{
    FOR_EACH (entry, *list) {
        if (entry->has_daemon)
            status_ask(entry->log.id);
    }
    FOR_EACH (entry, *list) {
        if (!entry->has_daemon)
            continue;
        struct job_ref job = job_from_entry(entry);
        entry->running = is_running(&job);
    }
}

int job_list(struct job_list *list, struct mpit_error *err)
{
    int status = list_entries(list, err);
    find_running(list);
    return status;
}

struct job_ref job_from_entry(const struct job_entry *entry)
{
    struct job_ref job = {.has_daemon = entry->has_daemon, .running = entry->running};
    text_copy_or_empty(job.id, sizeof job.id, entry->log.id);
    if (!*entry->log.file || logs_path(job.log, &entry->log, NULL) < 0)
        *job.log = '\0';
    return job;
}

/* "1234" or "1234.0" */
static bool may_be_batch_id(const char *typed)
{
    const char *end = typed + strspn(typed, DIGITS);
    if (end > typed && *end == '.' && end[1])
        end += 1 + strspn(end + 1, DIGITS);
    return end > typed && !*end && (strchr(typed, '.') || end - typed < JOB_ID_LENGTH);
}

static bool has_batch_id(const struct job_entry *entry, const char *typed)
{
    struct job_ref job = job_from_entry(entry);
    struct report report = {0};
    bool has = false;
    if (*job.log ? store_read(job.log, &report, PART_JOB, NULL) == 0
                 : job_read(&job, &report, PART_JOB, NULL) == 0) {
        const struct job *row = report.jobs.rows;
        has = same(row->slurm_job, typed) ||
              (row->slurm_job && row->slurm_step &&
               same(report_printf(&report, "%s.%s", row->slurm_job, row->slurm_step), typed));
    }
    report_free(&report);
    return has;
}

enum meaning { BATCH_RUNNING, BATCH_ANY, OWN_ID };

static bool is_meant(const struct job_entry *entry, size_t place, const char *typed,
                     enum meaning meaning)
{
    if (!typed)
        return entry->running;
    if (meaning != OWN_ID)
        return (entry->running || meaning == BATCH_ANY) && has_batch_id(entry, typed);
    return same(typed, "last") ? place == 0 : *typed && starts_with(entry->log.id, typed);
}

/* Moves them to the front. A Slurm job of several steps means those that are running, if any is. */
static size_t find_meant(struct job_list *list, const char *typed)
{
    size_t meant = 0;
    for (enum meaning meaning = typed && may_be_batch_id(typed) ? BATCH_RUNNING : OWN_ID;
         meaning <= OWN_ID && !meant; meaning++) {
        for (size_t i = 0; i < list->count; i++) {
            if (is_meant(&list->rows[i], i, typed, meaning))
                list->rows[meant++] = list->rows[i];
        }
    }
    return meant;
}

static void name_job(struct buffer *names, const struct job_entry *entry)
{
    struct job_ref job = job_from_entry(entry);
    struct report report = {0};
    buffer_item(names, ", ", job.id);
    if (job_read_log(&job, &report, PART_JOB, NULL) == 0 && report.jobs.rows[0].command)
        buffer_printf(names, " (%.60s)", report.jobs.rows[0].command);
    report_free(&report);
}

static void explain_choice(const struct job_list *list, const char *typed, size_t meant,
                           struct mpit_error *err)
{
    struct buffer names = {0};
    char home[PATH_MAX] = "";
    path_in_home_as_given(home, NULL);
    for (size_t i = 0; i < LESSER(meant, MOST_NAMED); i++)
        name_job(&names, &list->rows[i]);
    if (meant > MOST_NAMED)
        buffer_printf(&names, " and %zu more", meant - MOST_NAMED);
    if (meant && typed)
        error_set(err, "'%s' could mean %zu jobs: %s", typed, meant, buffer_text(&names));
    else if (meant)
        error_set(err, "%zu jobs are running; choose one with --job: %s", meant,
                  buffer_text(&names));
    else if (!typed)
        error_set(err, "no job is running; start one with: mpit-run -- mpirun ...%s",
                  list->count ? " (mpit-log lists past jobs)" : "");
    else if (list->count)
        error_set(err, "no job's id starts with '%.100s'; mpit-log lists them", typed);
    else
        error_set(err, "no job has been logged in %s; start one with: mpit-run -- mpirun ...",
                  home);
    buffer_free(&names);
}

static int find_by_path(struct job_ref *job, const char *path, struct mpit_error *err)
{
    struct report report = {0};
    *job = (struct job_ref){0};
    if (!text_copy(job->log, sizeof job->log, path))
        return FAIL(err, "the path %.200s... is too long", path);
    int status = store_read(path, &report, PART_JOB, err);
    if (status == 0) {
        text_copy_or_empty(job->id, sizeof job->id, text_or(report.jobs.rows[0].id, ""));
        job->has_daemon = daemon_is_there(job->id);
        job->running = is_running(job);
    }
    report_free(&report);
    return status;
}

int job_find(struct job_ref *job, const char *typed, struct mpit_error *err)
{
    if (typed && strpbrk(typed, "/.") && !may_be_batch_id(typed))
        return find_by_path(job, typed, err);
    struct job_list list;
    if (list_entries(&list, err) < 0)
        return -1;
    if (!typed ||
        may_be_batch_id(typed)) /* otherwise the other jobs' daemons need not be waited for */
        find_running(&list);
    size_t meant = find_meant(&list, typed);
    if (meant == 1) {
        *job = job_from_entry(list.rows);
        job->running = is_running(job);
    } else {
        explain_choice(&list, typed, meant, err);
    }
    free(list.rows);
    return meant == 1 ? 0 : -1;
}

static bool none_is_running(void)
{
    struct job_list list;
    bool none = job_list(&list, NULL) == 0;
    FOR_EACH (entry, list)
        none &= !entry->running;
    free(list.rows);
    return none;
}

int job_await(struct job_ref *job, const char *typed, struct mpit_error *err)
{
    /* A process cannot be recognised between its fork and its exec, so a short gap is allowed. */
    const int64_t gap = 300 * NS_PER_MS, began = clock_ns();
    int64_t seen = began;
    int status = job_find(job, typed, err);
    if (status == 0 || typed)
        return status;
    while (clock_ns() - seen < gap && seen - began < START_SECONDS * NS_PER_S &&
           none_is_running()) {
        sleep_ns(50 * NS_PER_MS);
        if (starting_job_seen(START_SECONDS))
            seen = clock_ns();
    }
    return job_find(job, NULL, err);
}

static bool is_lost(const struct job_ref *ref, const struct job *job)
{
    char here[256] = "";
    gethostname(here, sizeof here - 1);
    if (job->id && daemon_is_there(job->id))
        return ref->has_daemon && status_of_daemon(ref->id) == DAEMON_SILENT &&
               ranks_have_gone(ref);
    return same(job->host, here) || !(clock_wall() - job->updated < LOST_AFTER);
}

/* A log is empty until its first write. Older versions also left one so if the disk was full. */
static int read_empty_log(const struct job_ref *job, struct report *report, const struct stat *file)
{
    struct job *row = REPORT_ADD(report, jobs);
    row->id = report_text(report, job->id);
    row->state = daemon_is_there(job->id) ? JOB_RUNNING : JOB_LOST;
    if (file)
        row->started = row->updated = (double)file->st_mtime;
    return report->failed ? -1 : 0;
}

int job_read_log(const struct job_ref *job, struct report *report, unsigned parts,
                 struct mpit_error *err)
{
    struct stat file;
    if (!*job->log)
        return FAIL(err, "job %s has no log", job->id);
    if (stat(job->log, &file) == 0 && !file.st_size)
        return read_empty_log(job, report, &file);
    int status = store_read(job->log, report, parts, err);
    if (status < 0 || report->jobs.rows[0].state != JOB_RUNNING || !is_lost(job, report->jobs.rows))
        return status;

    /* The daemon may have finished the log, and gone, since we read it. */
    report_free(report);
    status = store_read(job->log, report, parts, err);
    if (status == 0 && report->jobs.rows[0].state == JOB_RUNNING)
        report->jobs.rows[0].state = JOB_LOST;
    return status;
}

static void find_log(struct job_ref *job)
{
    struct log_entry *logs;
    size_t count;
    logs_list(&logs, &count, NULL);
    for (size_t i = 0; i < count; i++) {
        if (same(logs[i].id, job->id) && logs_path(job->log, &logs[i], NULL) < 0)
            *job->log = '\0';
    }
    free(logs);
}

static int read_by(enum verb verb, const struct job_ref *job, struct report *report, unsigned parts,
                   struct mpit_error *err)
{
    struct request request = {.verb = verb, .parts = parts};
    struct mpit_error why;
    enum asked asked = job->has_daemon ? daemon_ask(job->id, &request, report, ANSWER_TIMEOUT, &why)
                                       : ASK_UNANSWERED;
    if (asked == ASK_ANSWERED)
        return 0;
    if (!job->has_daemon)
        return job_read_log(job, report, parts, err);

    /* The log may have been made since the job was found. */
    struct job_ref logged = *job;
    if (!home_answers(NULL))
        return FAIL(err, "%s, and neither does the file system with its log", why.text);
    if (!*logged.log)
        find_log(&logged);
    int status =
        *logged.log ? job_read_log(&logged, report, parts, err) : read_empty_log(job, report, NULL);
    if (status < 0 || !daemon_is_there(job->id))
        return status;
    const char *rest =
        !*logged.log ? "it has no log yet"
        : report->jobs.rows[0].state == JOB_LOST
            ? "its ranks have ended, but the log does not say how until mpitd goes on"
            : "this is from the log";
    client_warn("%s; %s", why.text, rest);
    if (asked == ASK_NOT_DELIVERED && parts & PART_NOTES &&
        report->jobs.rows[0].state == JOB_RUNNING)
        report_note(report, "network", "this is from the log: %s", why.text);
    return status;
}

int job_read(const struct job_ref *job, struct report *report, unsigned parts,
             struct mpit_error *err)
{
    return read_by(VERB_REPORT, job, report, parts, err);
}

int job_read_stacks(const struct job_ref *job, struct report *report, struct mpit_error *err)
{
    return read_by(VERB_STACKS, job, report, PART_STACKS, err);
}

int job_read_pvars(const struct job_ref *job, struct report *report, struct mpit_error *err)
{
    return read_by(VERB_READ, job, report, PART_READINGS | PART_COUNTERS, err);
}

/* A copy belongs to whoever made it, so a log is the user's own only where the shim put it. */
bool job_is_own(const struct job_ref *job)
{
    char folder[PATH_MAX], path[PATH_MAX];
    struct stat file;
    return !*job->log ||
           (path_in_home(folder, "jobs/", NULL) == 0 && realpath(job->log, path) &&
            starts_with(path, folder) && stat(path, &file) == 0 && file.st_uid == geteuid());
}
