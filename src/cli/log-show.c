/* mpit-log show */
#include <inttypes.h>

#include "cli/command.h"
#include "cli/json.h"
#include "cli/log.h"
#include "client/describe.h"
#include "client/job.h"
#include "core/base.h"
#include "core/comms.h"
#include "core/value.h"
#include "core/variable.h"

static void add_fact(struct sheet *sheet, const char *label, const char *text)
{
    if (text && *text) {
        sheet_cell(sheet, label);
        sheet_cell(sheet, text);
    }
}

static void show_facts(struct sheet *sheet, struct report *report, const struct job_ref *ref)
{
    const struct job *job = report->jobs.rows;
    struct buffer hosts = {0};
    FOR_EACH (rank, report->ranks) {
        if (rank->host && !text_in_list(hosts.data, rank->host))
            buffer_item(&hosts, ",", rank->host);
    }
    sheet_line(sheet, STYLE_HEADING, "job %s, %s", text_or(job->id, "?"), text_or(job->state, "?"));
    sheet_table(sheet, "|");
    add_fact(sheet, "command", job->command);
    add_fact(sheet, "launched as", job->launcher);
    add_fact(sheet, "directory", job->directory);
    add_fact(
        sheet, "library",
        report_printf(report, "%s, %s", describe_library(job).s, text_or(job->library_path, "-")));
    add_fact(sheet, "ranks",
             report_printf(report, "%s on %s", describe_size(job).s, text_or(hosts.data, "-")));
    add_fact(sheet, "started", text_date(job->started).s);
    add_fact(sheet, same(job->state, "lost") ? "last seen after" : "time",
             text_duration(job_seconds(job)).s);
    add_fact(sheet, "variables",
             report_printf(report,
                           "%zu recorded at the start; to read them: mpit-get PATTERN --job %s",
                           report->variables.count, text_or(job->id, "?")));
    add_fact(sheet, "log", ref->log);
    sheet_end_table(sheet);
    buffer_free(&hosts);
}

static void show_change(struct sheet *sheet, const struct report *report,
                        const struct change *change)
{
    struct buffer line = {0};
    FOR_EACH (landing, report->landings) {
        if (landing->change != change->id)
            continue;
        buffer_printf(&line, ", from collective %" PRId64, landing->call);
        if (!change->comm)
            buffer_printf(&line, " of %s", comm_label(report, landing->comm));
    }
    if (change->undoes > 0)
        buffer_printf(&line, ", undoing change %" PRId64, change->undoes);
    sheet_line(sheet, STYLE_PLAIN, "%3" PRId64 "  after %s: %s%s %s%s%s", change->id,
               text_duration(change->time - report->jobs.rows[0].started).s,
               text_or(change->outcome, "unknown"), change->forced ? " with --force" : "",
               change->comm ? "on " : "", comm_label(report, change->comm), buffer_text(&line));
    FOR_EACH (setting, report->settings) {
        if (setting->change != change->id)
            continue;
        line.size = 0;
        describe_setting(&line, report, setting);
        sheet_line(sheet, STYLE_PLAIN, "       %s", buffer_text(&line));
    }
    if (change->reason)
        sheet_line(sheet, STYLE_PLAIN, "       (%s)", change->reason);
    buffer_free(&line);
}

static void show_writes(struct sheet *sheet, const struct report *report)
{
    enum { MOST_WRITES = 20 };
    if (!report->writes.count)
        return;
    sheet_gap(sheet);
    sheet_table(sheet, "WRITTEN BY THE PROGRAM|VALUE|>RANK|>AFTER");
    for (size_t i = 0; i < LESSER(report->writes.count, MOST_WRITES); i++) {
        const struct write *write = &report->writes.rows[i];
        sheet_cell(sheet, write->name);
        sheet_cell(sheet, value_describe(variable_find(report, write->name), write->value).s);
        sheet_cell(sheet, text_number(write->rank).s);
        double after = write->time - report->jobs.rows[0].started;
        sheet_cell(sheet, after < 0 ? "before MPI_Init" : text_duration(after).s);
    }
    sheet_end_table(sheet);
    if (report->writes.count > MOST_WRITES)
        sheet_line(sheet, STYLE_PLAIN, "and %zu more writes; --json has them all",
                   report->writes.count - MOST_WRITES);
}

static void show_text(struct report *report, const struct job_ref *ref)
{
    struct sheet sheet = {0};
    show_facts(&sheet, report, ref);
    describe_notes(&sheet, report);
    sheet_gap(&sheet);
    sheet_line(&sheet, STYLE_HEADING, "%s", report->changes.count ? "CHANGES" : "No changes.");
    FOR_EACH (change, report->changes)
        show_change(&sheet, report, change);
    show_writes(&sheet, report);
    describe_calls(&sheet, report, SIZE_MAX);
    describe_comms(&sheet, report, true);
    sheet_print(&sheet, stdout);
}

static void show_json(const struct report *report, const struct job_ref *ref)
{
    static const enum table_id as_they_are[] = {
        TABLE_ranks, TABLE_rank_calls, TABLE_comms,   TABLE_variables,   TABLE_rank_values,
        TABLE_notes, TABLE_writes,     TABLE_spreads, TABLE_pvar_samples};
    json_t *changes = json_array();
    FOR_EACH (change, report->changes)
        json_array_append_new(changes, json_change(report, change));
    json_t *all = json_pack("{so so so so so}", "job", json_row(TABLE_jobs, report->jobs.rows),
                            "log", json_text(*ref->log ? ref->log : NULL), "changes", changes,
                            "settings", json_in_force(report), "calls", json_calls(report));
    for (size_t i = 0; i < COUNT_OF(as_they_are); i++)
        json_object_set_new(all, table_types[as_they_are[i]].name,
                            json_rows(report, as_they_are[i]));
    json_print(all, false);
}

int log_show(const char *typed, bool json)
{
    struct job_ref job;
    struct report report = {0};
    struct mpit_error err;
    int status = EXIT_DONE;
    if (job_find(&job, typed, &err) < 0 || job_read(&job, &report, PART_ALL, &err) < 0)
        status = command_fail("%s", err.text);
    else if (json)
        show_json(&report, &job);
    else
        show_text(&report, &job);
    report_free(&report);
    return status;
}
