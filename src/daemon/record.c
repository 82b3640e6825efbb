#include "daemon/record.h"

#include <inttypes.h>

#include "core/effect.h"
#include "core/pack.h"
#include "core/ports.h"
#include "daemon/catalog.h"
#include "daemon/readings.h"
#include "daemon/writes.h"

#define GROWING (PART_CHANGES | SERIES_PARTS)
/* Those that have no rows from the ranks. */
#define KNOWN_PARTS (PART_VARIABLES | PART_NOTES | GROWING)

/* It is done again, from the start, until all hosts have taken part. */
static void compare_values(struct record *record)
{
    struct report values = {0}, differences = {0};
    struct buffer packed = {0};
    FOR_EACH (variable, record->known.variables) {
        struct variable *row = REPORT_ADD(&values, variables);
        row->name = variable->name;
        row->value = variable->value;
    }
    pack_report(&packed, &values, PART_VARIABLES);
    record->compared =
        !cluster_ask(record->tree, (struct question){.kind = ASK_VALUES}, &packed, &differences)
             .head.has_gaps;
    record->known.rank_values.count = 0;
    report_merge(&record->known, &differences, PART_VARIABLES);
    record->unwritten |= PART_VARIABLES;
    buffer_free(&packed);
    report_free(&values);
    report_free(&differences);
}

static void describe_job(struct record *record)
{
    const struct host *host = record->host;
    struct report *known = &record->known;
    struct job *job = known->jobs.count ? known->jobs.rows : REPORT_ADD(known, jobs);
    record->plugin = plugin_find(job->library_text);
    job->id = host->id;
    job->command = host->members[0].command;
    job->launcher = host->launcher;
    job->directory = host->members[0].directory;
    job->host = host->name;
    job->library = job->library_text ? record->plugin.library : NULL;
    job->version = *record->plugin.version ? record->plugin.version : NULL;
    job->mpit_version = MPIT_VERSION;
    job->slurm_job = getenv("SLURM_JOB_ID");
    job->slurm_step = job->slurm_job ? getenv("SLURM_STEP_ID") : NULL;
    job->ranks_seen = cluster_ranks(record->tree);
    job->started = host->started;
    if (host->roll->verdict == ROLL_PARTIAL || job->ranks_seen < job->ranks)
        report_note(known, "partial",
                    "only the ranks on %s that had the shim were watched, and "
                    "settings could not be changed",
                    host->name);
}

void record_open(struct record *record, struct tree *tree)
{
    struct host *host = tree->host;
    *record = (struct record){.host = host, .tree = tree};
    catalog_read(&host->members[0], &record->known);
    describe_job(record);
    effect_fill(&record->known, &record->plugin);

    struct report logged = {0};
    if (*host->log && store_read(host->log, &logged, GROWING | PART_WRITES, NULL) == 0) {
        report_merge(&record->known, &logged, GROWING);
        writes_resume(host, &logged);
    }
    report_free(&logged);
    series_start(&record->series, &record->known);
    compare_values(record);
}

bool record_sample(struct record *record)
{
    struct report now = {0};
    cluster_report(record->tree, &now, PART_READINGS, false);
    readings_sum_up(&now);
    bool thinned = series_add_pvars(&record->series, &now, clock_wall());
    report_free(&now);
    return thinned;
}

static void add_passing_notes(const struct record *record, struct report *report)
{
    const struct host *host = record->host;
    struct census census = tree_census(record->tree);
    int64_t silent = cluster_silent_hosts(record->tree);
    if (census.missed_writes || census.writes > MOST_WRITES)
        report_note(report, "writes", "the program wrote variables too often for all to be logged");
    if (*host->trouble.text)
        report_note(report, "network", "%s", host->trouble.text);
    if (silent)
        report_note(report, "stale",
                    "%" PRId64 " of %d hosts are not answering, so their ranks are stale; behind "
                    "a firewall, set MPIT_INTERFACE and MPIT_PORTS",
                    silent, host->wiring.nodes);
    if (census.dropped)
        report_note(report, "dropped",
                    "%" PRId64
                    " connections or messages were dropped: they did not show the job's key, "
                    "or were oversized or malformed",
                    census.dropped);
    if (*record->log_error.text)
        report_note(report, "log", "the log is not being written: %s", record->log_error.text);
}

void record_report(struct record *record, struct report *report, unsigned parts, bool watched)
{
    if (parts & ~(unsigned)KNOWN_PARTS)
        cluster_report(record->tree, report, parts & ~(unsigned)KNOWN_PARTS, watched);
    readings_sum_up(report);
    report->writes.count = LESSER(report->writes.count, MOST_WRITES);
    struct job *job = REPORT_ADD(report, jobs);
    if (record->known.jobs.count)
        *job = record->known.jobs.rows[0];
    job->state = cluster_state(record->tree);
    job->updated = clock_wall();
    if (!same(job->state, "running"))
        job->ended = job->updated;
    report_merge(report, &record->known, parts);
    if (parts & PART_NOTES)
        add_passing_notes(record, report);
}

static bool open_log(struct record *record)
{
    if (!*record->host->log)
        error_set(&record->log_error, "it could not be created when the job started");
    else if (!record->store && (record->store = store_open(record->host->log, &record->log_error)))
        store_follow(record->store, &record->series.tables);
    if (record->store)
        *record->log_error.text = '\0';
    return record->store != NULL;
}

int record_flush(struct record *record)
{
    if (!open_log(record))
        return -1;
    struct report now = {0};
    if (!record->compared && !cluster_silent_hosts(record->tree))
        compare_values(record);
    writes_take(record->host);
    int64_t writes = tree_census(record->tree).writes;
    unsigned parts = record->unwritten | PART_COUNTERS | PART_RANK_CALLS | PART_READINGS |
                     PART_NOTES | FABRIC_PARTS;
    if (writes != record->writes_logged || cluster_is_over(record->tree))
        parts |= PART_WRITES;
    record_report(record, &now, parts, false);
    if (!now.failed)
        series_add_calls(&record->series, &now, now.jobs.rows->updated);
    int status = now.failed ? FAIL(&record->log_error, "out of memory")
                            : store_replace(record->store, &now, parts, &record->log_error);
    if (status == 0) {
        record->unwritten = 0;
        record->writes_logged = writes;
    }
    report_free(&now);
    return status;
}

/* Rows are in the order of their changes, so the last change's are at the end. */
static void forget_change(struct report *known, int64_t id)
{
    while (known->changes.count && known->changes.rows[known->changes.count - 1].id == id)
        known->changes.count--;
    while (known->settings.count && known->settings.rows[known->settings.count - 1].change == id)
        known->settings.count--;
    while (known->landings.count && known->landings.rows[known->landings.count - 1].change == id)
        known->landings.count--;
}

int record_change(struct record *record, const struct report *change, bool keep)
{
    if (is_trial_id(change->changes.rows[0].id))
        return 0;
    if (keep) {
        forget_change(&record->known, change->changes.rows[0].id);
        report_merge(&record->known, change, PART_CHANGES);
    }
    struct report now = {0};
    cluster_report(record->tree, &now, PART_COUNTERS, false);
    series_add_change(&record->series, change, keep, &now, clock_wall());
    report_free(&now);
    if ((!(record->unwritten & (PART_VARIABLES | PART_CHANGES)) || record_flush(record) == 0) &&
        open_log(record) && store_put_change(record->store, change, &record->log_error) == 0)
        return 0;
    record->unwritten |= PART_CHANGES;
    return -1;
}

void record_close(struct record *record)
{
    store_close(record->store);
    report_free(&record->known);
}
