#include "daemon/record.h"

#include <stdlib.h>
#include <sys/mman.h>

#include "core/base.h"
#include "core/effect.h"
#include "core/pack.h"
#include "core/ports.h"
#include "core/variable.h"
#include "daemon/counters.h"
#include "daemon/readings.h"

enum { MOST_WRITES = 10000 };
#define GROWING (PART_CHANGES | PART_WRITES | SERIES_PARTS)

static void read_catalog(const struct member *member, struct report *report)
{
    struct page *page = member->page;
    if (unpack_shared(report, page->catalog, page->catalog_size, sizeof page->catalog) < 0)
        report_free(report);
    madvise(page->catalog, sizeof page->catalog, MADV_DONTNEED);
}

static void note_differences(struct report *known, const struct member *member)
{
    struct report theirs = {0};
    read_catalog(member, &theirs);
    for (size_t i = 0; i < theirs.variables.count; i++) {
        const struct variable *variable = &theirs.variables.rows[i];
        bool same_place =
            i < known->variables.count && same(known->variables.rows[i].name, variable->name);
        const struct variable *first =
            same_place ? &known->variables.rows[i] : variable_find(known, variable->name);
        if (first && !same(first->value, variable->value))
            report_add_copy(
                known, TABLE_rank_values,
                &(struct rank_value){member->page->rank, variable->name, variable->value});
    }
    report_free(&theirs);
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
    job->ranks_seen = (int64_t)host->count;
    job->started = host->started;
    if (host->roll->verdict == ROLL_PARTIAL || job->ranks_seen < job->ranks)
        report_note(known, "partial",
                    "only the ranks on %s that had the shim were watched, and "
                    "settings could not be changed",
                    host->name);
}

void record_open(struct record *record, struct host *host)
{
    *record = (struct record){.host = host, .unwritten = PART_VARIABLES | PART_NOTES};
    read_catalog(&host->members[0], &record->known);
    for (size_t i = 1; i < host->count; i++)
        note_differences(&record->known, &host->members[i]);
    describe_job(record);
    effect_fill(&record->known, &record->plugin);

    struct report logged = {0};
    if (*host->log && store_read(host->log, &logged, GROWING, NULL) == 0)
        report_merge(&record->known, &logged, GROWING);
    report_free(&logged);
    series_start(&record->series, &record->known);
}

void record_writes(struct record *record)
{
    struct report *known = &record->known;
    FOR_EACH_MEMBER (member, record->host) {
        struct write_ring *ring = &member->page->writes;
        uint64_t made = ring->made, next = made - LESSER(made - ring->logged, COUNT_OF(ring->each));
        if (ring->logged == made)
            continue;
        bool missed = next != ring->logged;
        for (; next != made && known->writes.count < MOST_WRITES; next++) {
            const struct own_write *write = &ring->each[next % COUNT_OF(ring->each)];
            const char *name = report_printf(known, "%.*s", NAME_ROOM - 1, write->name);
            const char *value = report_printf(known, "%.*s", VALUE_ROOM - 1, write->value);
            *REPORT_ADD(known, writes) = (struct write){write->time, member->page->rank,
                                                        *name ? name : NULL, *name ? value : NULL};
            record->unwritten |= PART_WRITES;
        }
        ring->logged = made;
        if ((missed || next != made) && !record->missed_writes) {
            record->missed_writes = true;
            record->unwritten |= PART_NOTES;
            report_note(known, "writes",
                        "the program wrote variables too often for all to be logged");
        }
    }
}

bool record_sample(struct record *record)
{
    struct report now = {0};
    readings_report(record->host, &now);
    bool thinned = series_add_pvars(&record->series, &now, clock_wall());
    report_free(&now);
    return thinned;
}

void record_report(struct record *record, struct report *report, unsigned parts)
{
    host_check(record->host);
    struct job *job = REPORT_ADD(report, jobs);
    if (record->known.jobs.count)
        *job = record->known.jobs.rows[0];
    job->state = host_state(record->host);
    job->updated = clock_wall();
    if (!same(job->state, "running"))
        job->ended = job->updated;
    report_merge(report, &record->known, parts);
    counters_report(record->host, report, parts);
    if (parts & PART_READINGS)
        readings_report(record->host, report);
    if (parts & PART_NOTES && *record->log_error.text)
        report_note(report, "log", "the log is not being written: %s", record->log_error.text);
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
    record_writes(record);
    unsigned parts =
        record->unwritten | PART_COUNTERS | PART_RANK_CALLS | PART_READINGS | FABRIC_PARTS;
    record_report(record, &now, parts);
    if (!now.failed)
        series_add_calls(&record->series, &now, now.jobs.rows->updated);
    int status = now.failed ? FAIL(&record->log_error, "out of memory")
                            : store_replace(record->store, &now, parts, &record->log_error);
    if (status == 0)
        record->unwritten = 0;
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
    counters_report(record->host, &now, PART_COUNTERS);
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
