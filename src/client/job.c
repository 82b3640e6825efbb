#include "client/job.h"

#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "client/ask.h"
#include "core/base.h"
#include "core/text.h"
#include "net/contact.h"
#include "net/control.h"
#include "net/local.h"
#include "store/store.h"

#define ANSWER_PATIENCE 10.0
#define LOST_AFTER 120.0 /* of silence in another host's log, which is written every 30 s */

#define DIGITS "0123456789"

enum { MOST_NAMED = 8 };

static void mark_running(struct buffer *entries, const char *id)
{
    struct job_entry *rows = (struct job_entry *)entries->data, unlogged = {.running = true};
    for (size_t i = 0; i < entries->size / sizeof *rows; i++) {
        if (same(rows[i].log.id, id)) {
            rows[i].running = true;
            return;
        }
    }
    text_copy(unlogged.log.id, sizeof unlogged.log.id, id);
    size_t size = entries->size;
    buffer_add(entries, &unlogged, sizeof unlogged);
    if (!entries->failed) {
        memmove(entries->data + sizeof unlogged, entries->data, size);
        memcpy(entries->data, &unlogged, sizeof unlogged);
    }
}

int job_list(struct job_list *list, struct mpit_error *err)
{
    struct buffer entries = {0}, ids = {0};
    struct log_entry *logs;
    size_t count;
    char prefix[64];
    control_name(prefix, "");
    local_list(prefix, &ids);
    contact_list(&ids);
    int status = logs_list(&logs, &count, err);
    for (size_t i = 0; i < count; i++)
        buffer_add(&entries, &(struct job_entry){.log = logs[i]}, sizeof(struct job_entry));
    for (size_t at = 0; at < ids.size; at += strlen(ids.data + at) + 1) {
        if (daemon_is_there(ids.data + at))
            mark_running(&entries, ids.data + at);
    }
    free(logs);
    buffer_free(&ids);
    *list = (struct job_list){(struct job_entry *)entries.data, entries.size / sizeof *list->rows};
    return list->count ? 0 : status;
}

struct job_ref job_from_entry(const struct job_entry *entry)
{
    struct job_ref job = {.running = entry->running};
    text_copy(job.id, sizeof job.id, entry->log.id);
    if (!*entry->log.file || logs_path(job.log, &entry->log, NULL) < 0)
        *job.log = '\0';
    return job;
}

/* "1234" or "1234.0" */
static bool may_be_slurms(const char *typed)
{
    const char *end = typed + strspn(typed, DIGITS);
    if (end > typed && *end == '.' && end[1])
        end += 1 + strspn(end + 1, DIGITS);
    return end > typed && !*end && (strchr(typed, '.') || end - typed < JOB_ID_LENGTH);
}

static bool has_slurm_id(const struct job_entry *entry, const char *typed)
{
    struct job_ref job = job_from_entry(entry);
    struct report report = {0};
    bool has = false;
    if (*job.log && store_read(job.log, &report, PART_JOB, NULL) == 0) {
        const struct job *row = report.jobs.rows;
        has = same(row->slurm_job, typed) ||
              (row->slurm_job && row->slurm_step &&
               same(report_printf(&report, "%s.%s", row->slurm_job, row->slurm_step), typed));
    }
    report_free(&report);
    return has;
}

enum meaning { SLURM_RUNNING, SLURM_ANY, OWN_ID };

static bool is_meant(const struct job_entry *entry, size_t place, const char *typed,
                     enum meaning meaning)
{
    if (!typed)
        return entry->running;
    if (meaning != OWN_ID)
        return (entry->running || meaning == SLURM_ANY) && has_slurm_id(entry, typed);
    return same(typed, "last") ? place == 0 : *typed && starts_with(entry->log.id, typed);
}

/* Moves them to the front. A Slurm job of several steps means those that are running, if any is. */
static size_t find_meant(struct job_list *list, const char *typed)
{
    size_t meant = 0;
    for (enum meaning meaning = typed && may_be_slurms(typed) ? SLURM_RUNNING : OWN_ID;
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
    path_in_home(home, NULL, NULL);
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
    text_copy(job->log, sizeof job->log, path);
    int status = store_read(path, &report, PART_JOB, err);
    if (status == 0) {
        text_copy(job->id, sizeof job->id, text_or(report.jobs.rows[0].id, ""));
        job->running = daemon_is_there(job->id);
    }
    report_free(&report);
    return status;
}

int job_find(struct job_ref *job, const char *typed, struct mpit_error *err)
{
    if (typed && strpbrk(typed, "/.") && !may_be_slurms(typed))
        return find_by_path(job, typed, err);
    struct job_list list;
    if (job_list(&list, err) < 0)
        return -1;
    size_t meant = find_meant(&list, typed);
    if (meant == 1)
        *job = job_from_entry(list.rows);
    else
        explain_choice(&list, typed, meant, err);
    free(list.rows);
    return meant == 1 ? 0 : -1;
}

static bool is_lost(const struct job *job)
{
    char here[256] = "";
    gethostname(here, sizeof here - 1);
    if (job->id && daemon_is_there(job->id))
        return false;
    return same(job->host, here) || !(clock_wall() - job->updated < LOST_AFTER);
}

/* A log is created empty, and stays so until every rank is out of MPI_Init or if the disk is full.
 */
static int read_empty_log(const struct job_ref *job, struct report *report, const struct stat *file)
{
    struct job *row = REPORT_ADD(report, jobs);
    row->id = report_text(report, job->id);
    row->state = daemon_is_there(job->id) ? "running" : "lost";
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
    if (status < 0 || !same(report->jobs.rows[0].state, "running") || !is_lost(report->jobs.rows))
        return status;

    /* The daemon may have finished the log, and gone, since we read it. */
    report_free(report);
    status = store_read(job->log, report, parts, err);
    if (status == 0 && same(report->jobs.rows[0].state, "running"))
        report->jobs.rows[0].state = "lost";
    return status;
}

static int read_by(const char *verb, const struct job_ref *job, struct report *report,
                   unsigned parts, struct mpit_error *err)
{
    struct report question = {0};
    struct mpit_error why;
    struct request *request = REPORT_ADD(&question, requests);
    request->verb = verb;
    request->parts = parts;
    enum asked asked = job->running ? daemon_ask(job->id, &question, report, ANSWER_PATIENCE, &why)
                                    : ASK_UNANSWERED;
    report_free(&question);
    if (asked == ASK_ANSWERED)
        return 0;
    int status = job_read_log(job, report, parts, err);
    if (status == 0 && asked == ASK_NOT_DELIVERED && parts & PART_NOTES &&
        same(report->jobs.rows[0].state, "running"))
        report_note(report, "network", "this is from the log: %s", why.text);
    return status;
}

int job_read(const struct job_ref *job, struct report *report, unsigned parts,
             struct mpit_error *err)
{
    return read_by("report", job, report, parts, err);
}

int job_read_pvars(const struct job_ref *job, struct report *report, struct mpit_error *err)
{
    return read_by("read", job, report, PART_READINGS | PART_COUNTERS, err);
}
