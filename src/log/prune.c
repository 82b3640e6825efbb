/* mpit-log prune */
#include <signal.h>
#include <unistd.h>

#include "client/describe.h"
#include "log/log.h"
#include "log/search.h"
#include "model/json.h"
#include "util/base.h"

struct pruning {
    struct report removed;
    json_t *spared;
    double bytes;
    size_t failures;
};

static bool has_live_rank(const struct job_ref *ref)
{
    struct report report = {0};
    char here[256] = "";
    gethostname(here, sizeof here - 1);
    bool alive = job_read_log(ref, &report, PART_COUNTERS, NULL) < 0;
    FOR_EACH (rank, report.ranks)
        alive |= same(rank->host, here) && rank->state == RANK_RUNNING && rank->pid > 0 &&
                 rank->pid <= INT_MAX && kill((pid_t)rank->pid, 0) == 0;
    report_free(&report);
    return alive;
}

/* A lost job has only lost its daemon for certain, or it may be suspended. */
static const char *reason_to_spare(const struct filter *filter, const struct job_ref *ref,
                                   const struct job *job)
{
    if (ref->running || job->state == JOB_RUNNING)
        return "it is running";
    if (ref->has_daemon)
        return "its mpitd has yet to finish the log";
    if (job_has_ended(job->state) || logs_is_empty(ref->log))
        return NULL;
    if (has_live_rank(ref))
        return "its ranks are still running";
    return filter->states ? NULL : "it is lost, and may still be running; --state lost removes it";
}

static void report_spared(struct pruning *pruning, const char *id, const char *reason)
{
    json_array_append_new(pruning->spared,
                          json_pack("{so so}", "id", json_text(id), "reason", json_text(reason)));
}

static void prune_job(struct pruning *pruning, const struct job_ref *ref, const struct job *job,
                      bool dry_run)
{
    struct mpit_error err;
    double bytes = logs_size(ref->log);
    if (!dry_run && logs_remove(ref->log, &err) < 0) {
        report_spared(pruning, ref->id, err.text);
        pruning->failures++;
        return;
    }
    report_add_copy(&pruning->removed, TABLE_jobs, job);
    pruning->bytes += bytes;
}

static void print_text(const struct pruning *pruning, bool dry_run)
{
    struct text_table table = {0};
    size_t count = pruning->removed.jobs.count;
    describe_jobs(&table, &pruning->removed);
    for (size_t i = 0; i < json_array_size(pruning->spared); i++) {
        const json_t *spared = json_array_get(pruning->spared, i);
        text_table_line(&table, STYLE_WARNING, "kept %s: %s",
                        json_string_value(json_object_get(spared, "id")),
                        json_string_value(json_object_get(spared, "reason")));
    }
    text_table_line(&table, STYLE_PLAIN, "%s %zu log%s, %s", dry_run ? "would remove" : "removed",
                    count, count == 1 ? "" : "s", text_bytes(pruning->bytes).s);
    text_table_print(&table, stdout);
}

int log_prune(const struct filter *filter, size_t keep, bool dry_run, bool json)
{
    struct search search;
    struct mpit_error err;
    if (search_logs(&search, filter, 0, &err) < 0) {
        search_free(&search);
        return command_fail("%s", err.text);
    }
    struct pruning pruning = {.spared = json_array()};
    for (size_t i = keep; i < search.list.count; i++) {
        struct job_ref ref = job_from_entry(&search.list.rows[i]);
        const struct job *job = &search.found.jobs.rows[i];
        const char *reason = reason_to_spare(filter, &ref, job);
        if (reason)
            report_spared(&pruning, ref.id, reason);
        else
            prune_job(&pruning, &ref, job, dry_run);
    }
    if (json)
        json_print(json_pack("{sb so sI sO sI}", "dry_run", dry_run, "removed",
                             json_rows(&pruning.removed, TABLE_jobs), "bytes",
                             (json_int_t)pruning.bytes, "kept", pruning.spared, "unreadable",
                             (json_int_t)search.unreadable),
                   false);
    else
        print_text(&pruning, dry_run);
    int status = !pruning.failures            ? EXIT_DONE
                 : pruning.removed.jobs.count ? EXIT_UNSETTLED
                                              : EXIT_FAILED;
    json_decref(pruning.spared);
    report_free(&pruning.removed);
    search_free(&search);
    return status;
}
