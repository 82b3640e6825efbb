#include "daemon/record-rows.h"

#include <inttypes.h>
#include <math.h>

#include "daemon/context.h"
#include "daemon/missed.h"
#include "daemon/readings.h"
#include "daemon/writes.h"
#include "model/transports.h"
#include "vars/env-verdict.h"

/* Those that have no rows from the ranks. */
#define KNOWN_PARTS (PART_VARIABLES | PART_NOTES | PART_CHANGE_TIMES | GROWING)

/* Ranks note their own ends, unless they are killed. */
double record_time(const struct record *record)
{
    if (!cluster_is_over(record->tree))
        return clock_wall();
    double time = record->seen_running;
    FOR_EACH_MEMBER (member, record->host) {
        if (member->page->ended <= clock_wall())
            time = fmax(time, member->page->ended);
    }
    return time;
}

/* Not if the ranks were killed while mpitd was held up. */
static bool is_end_known(const struct record *record)
{
    FOR_EACH_MEMBER (member, record->host) {
        if (member->page->ended > 0)
            return true;
    }
    return clock_wall() - record->seen_running < LONGEST_GAP;
}

void record_describe_state(const struct record *record, struct job *job)
{
    job->state = cluster_state(record->tree);
    job->updated = record_time(record);
    if (job->state != JOB_RUNNING && is_end_known(record))
        job->ended = job->updated;
}

static void add_passing_notes(const struct record *record, struct report *report)
{
    const struct host *host = record->host;
    struct rank_counts counts = tree_rank_counts(record->tree);
    int64_t silent = cluster_silent_hosts(record->tree);
    if (counts.missed_writes || counts.writes > MOST_WRITES)
        report_note(report, "writes", "the program wrote variables too often for all to be logged");
    if (*host->problem.text)
        report_note(report, "network", "%s", host->problem.text);
    if (silent)
        report_note(report, "stale",
                    "%" PRId64 " of %d hosts are not answering, so their ranks are stale; behind "
                    "a firewall, set MPIT_INTERFACE and MPIT_PORTS",
                    silent, host->tree_place.nodes);
    if (counts.dropped)
        report_note(report, "dropped",
                    "%" PRId64
                    " connections or messages were dropped: they did not show the job's key, "
                    "or were oversized or malformed",
                    counts.dropped);
}

void record_take_missed_changes(struct record *record)
{
    struct rank_counts counts = tree_rank_counts(record->tree);
    if (missed_mark_changes(&record->known, &counts))
        record->writer.unwritten |= PART_CHANGES;
}

/* The log's last write waits for names, but those on the way do not. */
static void name_sites(struct record *record, struct report *report, unsigned parts, bool watched)
{
    bool is_last =
        record->is_closed || host_got_sigterm() || cluster_state(record->tree) != JOB_RUNNING;
    bool whole = site_names_fill(&record->site_names, &record->symbols, report, watched || is_last);
    record->site_names.log_lacks_some |= !whole && !watched;
    if (!(parts & PART_NOTES))
        return;
    if (*record->symbols.problem.text)
        report_note(report, "sites", "some places in the program have no names: %s",
                    record->symbols.problem.text);
    if (!whole && is_last)
        report_note(report, "sites", "the names of some call sites had yet to be read");
}

static void add_ranks_rows(struct record *record, struct report *report, unsigned parts,
                           bool watched)
{
    if (record->is_closed)
        report_merge(report, &record->last, parts);
    else if (parts & ~(unsigned)KNOWN_PARTS)
        cluster_report(record->tree, report, parts & ~(unsigned)KNOWN_PARTS, watched);
    readings_sum_up(report);
    if (parts & PART_SITES)
        name_sites(record, report, parts, watched);
    transports_add(report);
}

static void judge_context(struct record *record, struct report *report, unsigned parts)
{
    enum { WORK_PARTS = PART_COUNTERS | PART_HOSTS };
    struct report work = {0};
    bool has_work = (parts & WORK_PARTS) == WORK_PARTS;
    if (!has_work)
        add_ranks_rows(record, &work, WORK_PARTS, false);
    int64_t ranks = record->known.jobs.count ? record->known.jobs.rows->ranks : 0;
    context_finish(report, record->host, ranks, &record->known);
    env_verdicts(report, has_work ? report : &work, &record->known, &record->plugin);
    report_free(&work);
}

static void add_change_times(struct record *record, struct report *report, unsigned parts)
{
    struct report now = {0};
    if (!(parts & PART_CALL_SIZES) && record->change_times.edge.change)
        add_ranks_rows(record, &now, PART_CALL_SIZES, false);
    change_times_report(&record->change_times, report, parts & PART_CALL_SIZES ? report : &now,
                        record_time(record));
    report_free(&now);
}

void record_add_rows(struct record *record, struct report *report, unsigned parts, bool watched)
{
    record_take_missed_changes(record);
    add_ranks_rows(record, report, parts & ~(unsigned)TROUBLE_PARTS, watched);
    if (parts & PART_CONTEXT)
        judge_context(record, report, parts);
    if (parts & PART_CHANGE_TIMES)
        add_change_times(record, report, parts);
    report->writes.count = LESSER(report->writes.count, MOST_WRITES);
    struct job *job = REPORT_ADD(report, jobs);
    if (record->known.jobs.count)
        *job = record->known.jobs.rows[0];
    if (!record->is_closed)
        record_describe_state(record, job);
    trouble_report(&record->trouble, report, parts);
    report_merge(report, &record->known, parts);
    if (parts & PART_NOTES)
        add_passing_notes(record, report);
}
