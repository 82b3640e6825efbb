#include "daemon/site-work.h"

#include "diagnose/findings.h"
#include "site/drop-folder.h"
#include "store/bound.h"
#include "util/base.h"

#define LAST_WAIT (5 * NS_PER_S)

struct drop {
    const char *folder;
    struct log_entry log;
    struct report job;
};

static void prune(void *bound)
{
    bound_apply(*(struct bound *)bound);
}

static void write_summary(void *data)
{
    struct drop *drop = data;
    struct buffer text = {0};
    if (!drop->job.failed)
        job_summary_write(&text, &drop->job);
    if (text.size && !text.failed)
        drop_put(drop->folder, &drop->log, &text, NULL);
    buffer_free(&text);
    report_free(&drop->job);
}

void site_work_open(struct site_work *work, struct record *record)
{
    struct bound bound;
    struct mpit_error err;
    const char *folder = getenv("MPIT_SITE_DIR");
    *work = (struct site_work){.record = record,
                               .folder = folder && *folder ? folder : NULL,
                               .next_drop = record->host->started + DROP_RENEWAL};
    if (bound_read(&bound, &err) < 0)
        report_note(&record->known, "logs", "%s", err.text);
    if (bound_is_set(bound))
        work->pruning = task_start(prune, &bound, sizeof bound);
}

/* mpitd may be killed soon after any of these, so each gets a summary at once. */
static uint64_t news_of_end(const struct record *record)
{
    return (uint64_t)record->is_closed | (uint64_t)record->trouble.failed << 1 |
           (uint64_t)(record->trouble.sigterm > 0) << 2 | (uint64_t)record->variables_read << 3;
}

void site_work_update(struct site_work *work)
{
    struct record *record = work->record;
    struct drop drop;
    task_finish(&work->dropping, &drop, 0);
    bool is_due = news_of_end(record) != work->dropped ||
                  (!record->is_closed && clock_wall() >= work->next_drop);
    if (!work->folder || work->dropping || !is_due)
        return;
    work->dropped = news_of_end(record);
    work->next_drop = clock_wall() + DROP_RENEWAL;

    struct report now = {0};
    record_report(record, &now, FINDINGS_PARTS, false);
    drop = (struct drop){work->folder, record->host->log, report_copy(&now, FINDINGS_PARTS)};
    report_free(&now);
    work->dropping = task_start(write_summary, &drop, sizeof drop);
    if (!work->dropping)
        report_free(&drop.job);
}

void site_work_finish(struct site_work *work)
{
    int64_t deadline = clock_ns() + LAST_WAIT;
    struct drop drop;
    struct bound bound;
    task_finish(&work->dropping, &drop, deadline);
    site_work_update(work);
    task_finish(&work->dropping, &drop, deadline);
    task_finish(&work->pruning, &bound, deadline);
}
