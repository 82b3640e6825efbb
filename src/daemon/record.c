#include "daemon/record.h"

#include <math.h>

#include "daemon/catalog.h"
#include "daemon/context.h"
#include "daemon/readings.h"
#include "daemon/record-rows.h"
#include "daemon/writes.h"
#include "fabric/ports.h"
#include "launch/batch.h"
#include "model/pack.h"
#include "store/schema.h"
#include "util/text.h"
#include "vars/effect.h"
#include "vars/variable.h"

#define CHANGING_PARTS                                                                             \
    (PART_SITES | PART_PEERS | PART_CONTEXT | PART_HOSTS | PART_COUNTERS | PART_RANK_CALLS |       \
     PART_CALL_SIZES | PART_READINGS | FABRIC_PARTS)

#define CHANGE_TIMEOUT (4 * NS_PER_S / 5) /* for the file system, before a change is refused */
#define EFFECTS_TIMEOUT (NS_PER_S / 10)   /* at the start */

struct measuring {
    struct plugin plugin;
    struct job job;
    struct measured measured;
};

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
    record->writer.unwritten |= PART_VARIABLES;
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
    job->launch_cpus = host->launch_cpus;
    job->input = host->input;
    job->directory = host->members[0].directory;
    job->host = host->name;
    job->library = job->library_text ? record->plugin.library : NULL;
    job->version = *record->plugin.version ? record->plugin.version : NULL;
    job->mpit_version = MPIT_VERSION;
    job->format = SCHEMA_VERSION;
    job->slurm_job = batch_job();
    job->slurm_step = batch_step();
    job->run = getenv("MPIT_RUN");
    job->ranks_seen = cluster_ranks(record->tree);
    job->started = host->started;
    if (host->handshake->verdict == HANDSHAKE_PARTIAL || job->ranks_seen < job->ranks)
        report_note(known, "partial",
                    "only the ranks on %s that had the shim were watched, and "
                    "settings could not be changed",
                    host->name);
}

static void load_measured(void *data)
{
    struct measuring *it = data;
    measured_load(&it->measured, &it->plugin, &it->job);
}

static void take_effects(struct record *record, int64_t deadline)
{
    struct measuring it;
    if (!task_finish(&record->measuring, &it, deadline))
        return;
    effect_fill_from(&record->known, &record->plugin, &it.measured);
    measured_free(&it.measured);
    FOR_EACH (listed, record->known.set_variables) {
        const struct variable *variable = variable_find(&record->known, listed->name);
        listed->effect = variable ? variable->effect : NULL;
        listed->evidence = variable ? variable->evidence : NULL;
    }
    record->series.tables.logged[TABLE_set_variables] = 0;
    record->writer.unwritten |= PART_VARIABLES;
}

/* Until the files have been read, only the plugin's rules are known. */
static void find_effects(struct record *record)
{
    struct measuring it = {.plugin = record->plugin};
    if (record->known.jobs.count)
        it.job = record->known.jobs.rows[0];
    record->measuring = task_start(load_measured, &it, sizeof it);
    if (!record->measuring)
        effect_fill(&record->known, &record->plugin);
    take_effects(record, clock_ns() + EFFECTS_TIMEOUT);
    if (record->measuring)
        effect_fill_from(&record->known, &record->plugin, &it.measured);
}

void record_open(struct record *record, struct tree *tree)
{
    struct host *host = tree->host;
    *record = (struct record){
        .host = host,
        .tree = tree,
        .symbols = {.since = host->started + 1},
        .writer = {.log = host->log, .series = &record->series.tables},
        .seen_running = clock_wall() - seconds_of(clock_ns() - host->handshake->heartbeat),
    };
    record->seen_running = fmax(record->seen_running, host->started);
    catalog_read(&host->members[0], &record->known);
    describe_job(record);
    find_effects(record);
    trouble_open(&record->trouble, tree, &record->symbols, &record->known);

    struct report logged = {0};
    char path[PATH_MAX];
    if (host->is_replacement && logs_path(path, &host->log, NULL) == 0 &&
        store_read(path, &logged, GROWING | PART_WRITES | PART_CHANGE_TIMES, NULL) == 0) {
        report_merge(&record->known, &logged, GROWING);
        writes_resume(host, &logged);
    }
    record->change_times.edge.time = host->started;
    if (logged.changes.count) {
        struct report now = {0};
        cluster_report(tree, &now, PART_CALL_SIZES, false);
        change_times_resume(&record->change_times, &logged, &now, clock_wall());
        report_free(&now);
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
    bool thinned = series_add_pvars(&record->series, &now, record_time(record));
    report_free(&now);
    return thinned;
}

static int explain_stall(const struct task *task, struct mpit_error *err)
{
    char home[PATH_MAX] = "";
    path_in_home_as_given(home, NULL);
    return FAIL(err, "the file system of %s has not answered for %s", home,
                text_duration(seconds_of(clock_ns() - task_started(task))).s);
}

static void add_log_note(const struct record *record, struct report *report)
{
    const struct task *task = record->writer.task;
    struct mpit_error why = record->writer.error;
    if (task && clock_ns() - task_started(task) > CHANGE_TIMEOUT)
        explain_stall(task, &why);
    if (*why.text)
        report_note(report, "log", "the log is not being written: %s", why.text);
}

void record_report(struct record *record, struct report *report, unsigned parts, bool watched)
{
    record_add_rows(record, report, parts, watched);
    if (parts & PART_NOTES)
        add_log_note(record, report);
}

void record_sample_calls(struct record *record)
{
    struct report now = {0};
    record_add_rows(record, &now, PART_COUNTERS, false);
    if (!now.failed)
        series_add_calls(&record->series, &now, now.jobs.rows->updated);
    report_free(&now);
}

static void write_all(struct record *record, bool with_sample)
{
    struct writer *writer = &record->writer;
    struct report now = {0};
    if (!record->compared && !record->is_closed && !cluster_silent_hosts(record->tree))
        compare_values(record);
    writes_take(record->host);
    record_take_missed_changes(record);
    int64_t writes = tree_rank_counts(record->tree).writes;
    if (writes != record->writes_logged || record->is_closed)
        writer->unwritten |= PART_WRITES;
    record->writes_logged = writes;
    record->flush_due = !writer_wait(writer, 0);
    unsigned parts = writer->unwritten | CHANGING_PARTS | PART_NOTES | PART_CHANGE_TIMES;
    if (!record->flush_due)
        parts |= trouble_parts_to_log(&record->trouble);
    record_add_rows(record, &now, parts, false);
    if (with_sample && !now.failed)
        series_add_calls(&record->series, &now, now.jobs.rows->updated);
    if (!record->flush_due)
        writer_replace(writer, &now, parts);
    report_free(&now);
}

void record_flush(struct record *record)
{
    write_all(record, true);
}

void record_amend(struct record *record)
{
    write_all(record, false);
}

void record_amend_job(struct record *record)
{
    struct report now = {0};
    record_add_rows(record, &now, PART_JOB, false);
    if (record->writer.store && writer_wait(&record->writer, 0))
        writer_replace(&record->writer, &now, PART_JOB);
    record->flush_due = true;
    report_free(&now);
}

static void move_along(struct record *record, int64_t deadline)
{
    take_effects(record, 0);
    if (writer_wait(&record->writer, deadline) && record->flush_due)
        write_all(record, false);
}

/* Once our own ranks are done, word from other hosts is believed only if it cannot be old. */
void record_update(struct record *record, double before_tick)
{
    if (!host_is_over(record->host) ||
        (!cluster_is_over(record->tree) && before_tick - record->seen_running < LONGEST_GAP))
        record->seen_running = before_tick;
    record->flush_due |= site_names_update(&record->site_names, &record->symbols, record->host);
    move_along(record, 0);
}

static int await_log(struct record *record, int64_t timeout, int64_t since, struct mpit_error *err)
{
    const struct writer *writer = &record->writer;
    for (move_along(record, 0); writer->task;) {
        int64_t deadline = LESSER(since, task_started(writer->task)) + timeout;
        if (clock_ns() >= deadline)
            return explain_stall(writer->task, err);
        int64_t next_look = host_tick(record->host);
        move_along(record, LESSER(next_look, deadline));
    }
    return *writer->error.text ? FAIL(err, "%s", writer->error.text) : 0;
}

int record_await_log(struct record *record, int64_t timeout, struct mpit_error *err)
{
    return await_log(record, timeout, clock_ns(), err);
}

int record_await_effects(struct record *record, struct mpit_error *err)
{
    if (record->measuring)
        take_effects(record, task_started(record->measuring) + CHANGE_TIMEOUT);
    return record->measuring ? explain_stall(record->measuring, err) : 0;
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

int record_change(struct record *record, const struct report *change, bool keep,
                  struct mpit_error *err)
{
    if (is_trial_id(change->changes.rows[0].id))
        return 0;
    if (keep) {
        forget_change(&record->known, change->changes.rows[0].id);
        report_merge(&record->known, change, PART_CHANGES);
    }
    struct report now = {0};
    cluster_report(record->tree, &now, PART_COUNTERS | PART_CALL_SIZES, false);
    change_times_note(&record->change_times, &record->plugin, change, keep, &now,
                      record_time(record));
    series_add_change(&record->series, change, keep, &now, record_time(record));
    report_free(&now);

    struct writer *writer = &record->writer;
    int64_t since = clock_ns();
    await_log(record, CHANGE_TIMEOUT, since, NULL);
    if (!writer->task && writer->unwritten & (PART_VARIABLES | PART_CHANGES)) {
        write_all(record, false);
        await_log(record, CHANGE_TIMEOUT, since, NULL);
    }
    if (writer->task || writer->unwritten & (PART_VARIABLES | PART_CHANGES)) {
        writer->unwritten |= PART_CHANGES;
        record->flush_due |= writer->task != NULL;
    } else {
        writer_put_change(writer, change);
    }
    return await_log(record, CHANGE_TIMEOUT, since, err);
}

void record_close(struct record *record)
{
    if (!record->compared && !cluster_silent_hosts(record->tree))
        compare_values(record);
    record->variables_read = context_count_read(record->host);
    cluster_report(record->tree, &record->last, CHANGING_PARTS | PART_WRITES, false);
    if (record->known.jobs.count)
        record_describe_state(record, record->known.jobs.rows);
    record->is_closed = true;
    record_flush(record);
}

void record_take_late_reads(struct record *record)
{
    size_t count = context_count_read(record->host);
    if (count == record->variables_read)
        return;
    record->variables_read = count;
    context_report(record->host, &record->last);
    context_merge(&record->last);
    record_amend(record);
}

bool record_is_writing(const struct record *record)
{
    return record->writer.task != NULL;
}

void record_free(struct record *record)
{
    store_close(record->writer.store);
    change_times_free(&record->change_times);
    report_free(&record->last);
    symbols_free(&record->symbols);
    trouble_free(&record->trouble);
    if (!record->measuring) /* which reads its text */
        report_free(&record->known);
}
