/* mpit-log show */
#include <inttypes.h>

#include "client/describe-time.h"
#include "client/describe.h"
#include "client/environment.h"
#include "client/job.h"
#include "client/placement.h"
#include "diagnose/deaths.h"
#include "diagnose/describe.h"
#include "diagnose/findings.h"
#include "fabric/describe.h"
#include "log/log.h"
#include "log/timeline.h"
#include "model/json.h"
#include "model/value.h"
#include "util/base.h"
#include "util/command.h"
#include "vars/inspect.h"
#include "vars/job-settings.h"
#include "vars/variable.h"

enum { MOST_SITES = 15, MOST_PEERS = 8 };

static void add_fact(struct text_table *table, const char *label, const char *text)
{
    if (text && *text) {
        text_table_cell(table, label);
        text_table_cell(table, text);
    }
}

static void show_facts(struct text_table *table, struct report *report, const struct job_ref *ref)
{
    const struct job *job = report->jobs.rows;
    struct buffer hosts = {0}, in_mpi = {0};
    describe_hosts(&hosts, report);
    text_table_line(table, STYLE_HEADING, "job %s, %s%s%s", text_or(job->id, "?"),
                    text_or(job_state_word(job->state), "?"), job->ending ? ": " : "",
                    job->ending ? ending_phrase(job).s : "");
    findings_describe(table, report, text_width_for(stdout));
    findings_describe_unchecked(table, report, text_width_for(stdout));
    text_table_gap(table);
    text_table_columns(table, "|");
    add_fact(table, "command", job->command);
    add_fact(table, "launched as", job->launcher);
    add_fact(table, "directory", job->directory);
    add_fact(
        table, "library",
        report_printf(report, "%s, %s", describe_library(job).s, text_or(job->library_path, "-")));
    add_fact(table, "ranks",
             report_printf(report, "%s on %s", describe_size(job).s, text_or(hosts.data, "-")));
    if (job->slurm_job)
        add_fact(table, "Slurm job",
                 report_printf(report, "%s%s%s", job->slurm_job, job->slurm_step ? "." : "",
                               text_or(job->slurm_step, "")));
    add_fact(table, "started", text_date(job->started).s);
    add_fact(table, job->state == JOB_LOST ? "last seen after" : "time",
             text_duration(job_seconds(job)).s);
    describe_mpi_share(&in_mpi, report);
    add_fact(table, "in MPI", in_mpi.data);
    add_fact(table, "variables",
             report_printf(report,
                           "%zu recorded at the start; to read them: mpit-get PATTERN --job %s",
                           report->variables.count, text_or(job->id, "?")));
    add_fact(table, "log", ref->log);
    text_table_end_columns(table);
    buffer_free(&hosts);
    buffer_free(&in_mpi);
}

static void show_writes(struct text_table *table, const struct report *report)
{
    enum { MOST_WRITES = 20 };
    if (!report->writes.count)
        return;
    text_table_gap(table);
    text_table_columns(table, "WRITTEN BY THE PROGRAM|VALUE|>RANK|>AFTER");
    for (size_t i = 0; i < LESSER(report->writes.count, MOST_WRITES); i++) {
        const struct write *write = &report->writes.rows[i];
        text_table_cell(table, write->name);
        text_table_cell(table, value_describe(variable_find(report, write->name), write->value).s);
        text_table_cell(table, text_number(write->rank).s);
        double after = write->time - report->jobs.rows[0].started;
        text_table_cell(table, after < 0 ? "before MPI_Init" : text_duration(after).s);
    }
    text_table_end_columns(table);
    if (report->writes.count > MOST_WRITES)
        text_table_line(table, STYLE_PLAIN, "and %zu more writes; --json has them all",
                        report->writes.count - MOST_WRITES);
}

/* Copies the variables that a user or the site set, with their defaults where those are known. No
 * library is loaded to find them: the log may be a stranger's. */
static void take_launch_settings(struct report *launch, const struct report *report,
                                 const struct plugin *plugin)
{
    report_add_copy(launch, TABLE_jobs, report->jobs.rows);
    FOR_EACH (variable, report->variables) {
        if (job_was_set(plugin, variable))
            report_add_copy(launch, TABLE_variables, variable);
    }
    inspect_defaults(launch, plugin, false);
}

static int64_t ranks_that_differ(const struct report *report, const char *name)
{
    int64_t count = 0;
    FOR_EACH (own, report->rank_values)
        count += same(own->name, name);
    return count;
}

static void show_launch_settings(struct text_table *table, const struct report *report,
                                 const struct report *launch)
{
    text_table_gap(table);
    if (!launch->variables.count) {
        text_table_line(table, STYLE_HEADING, "%s",
                        report->variables.count ? "No launch settings."
                                                : "The launch settings are unknown.");
        return;
    }
    text_table_columns(table, "SET AT LAUNCH|VALUE|DEFAULT|FROM");
    FOR_EACH (variable, launch->variables) {
        int64_t others = ranks_that_differ(report, variable->name);
        text_table_cell(table, variable->name);
        text_table_cell(table, value_describe(variable, variable->value).s);
        text_table_cell(table, value_describe(variable, variable->default_value).s);
        if (others)
            text_table_cellf(table, "%s; another value on %" PRId64 " of the ranks",
                             variable->source, others);
        else
            text_table_cell(table, variable->source);
    }
    text_table_end_columns(table);
}

static void show_text(struct report *report, const struct job_ref *ref, const struct plugin *plugin,
                      const struct report *launch)
{
    struct text_table table = {0};
    show_facts(&table, report, ref);
    show_launch_settings(&table, report, launch);
    describe_environment(&table, report);
    describe_software(&table, report);
    describe_notes(&table, report);
    timeline_describe(&table, report, plugin);
    show_writes(&table, report);
    describe_calls(&table, report, SIZE_MAX);
    describe_sites(&table, report, MOST_SITES);
    describe_comms(&table, report, true);
    describe_peers(&table, report, MOST_PEERS);
    if (report_lacks(report, PART_SITES)) {
        text_table_gap(&table);
        text_table_line(&table, STYLE_PLAIN,
                        "Call sites, peers and time by communicator are unknown: the release that "
                        "ran this job did not record them.");
    }
    describe_placement(&table, report);
    describe_transports(&table, report);
    fabric_describe(&table, report);
    text_table_print(&table, stdout);
}

static void add_tables(json_t *object, const struct report *report, const enum table_id *tables,
                       size_t count)
{
    for (size_t i = 0; i < count; i++)
        json_object_set_new(object, table_types[tables[i]].name, json_rows(report, tables[i]));
}

static void show_json(const struct report *report, const struct job_ref *ref,
                      const struct report *launch, bool with_samples)
{
    static const enum table_id as_they_are[] = {
        TABLE_sites,       TABLE_peers,         TABLE_environment, TABLE_software,  TABLE_hosts,
        TABLE_transports,  TABLE_ranks,         TABLE_rank_calls,  TABLE_comms,     TABLE_variables,
        TABLE_rank_values, TABLE_notes,         TABLE_writes,      TABLE_spreads,   TABLE_fabrics,
        TABLE_ports,       TABLE_port_counters, TABLE_findings,    TABLE_unchecked, TABLE_waits,
        TABLE_arrivals,    TABLE_wait_sites,    TABLE_deaths,      TABLE_call_sizes};
    static const enum table_id samples[] = {TABLE_call_samples, TABLE_change_samples,
                                            TABLE_pvar_samples};
    json_t *all = json_pack("{so so so so so so}", "job", json_row(TABLE_jobs, report->jobs.rows),
                            "log", json_text(*ref->log ? ref->log : NULL), "launch_settings",
                            json_rows(launch, TABLE_variables), "changes", timeline_json(report),
                            "settings", json_in_force(report), "calls", json_calls(report));
    add_tables(all, report, as_they_are, COUNT_OF(as_they_are));
    json_object_set_new(all, "stacks", json_stacks(report));
    add_tables(all, report, samples, with_samples ? COUNT_OF(samples) : 0);
    json_print(all, false);
}

int log_show(const char *typed, bool json, bool with_samples)
{
    struct job_ref job;
    struct report report = {0}, launch = {0};
    struct mpit_error err;
    unsigned parts = PART_ALL & ~(with_samples ? 0U : PART_SAMPLES) &
                     ~(json ? 0U : PART_RANK_CALLS | PART_READINGS | PART_PORT_COUNTERS);
    if (job_find(&job, typed, &err) < 0 || job_read(&job, &report, parts, &err) < 0) {
        report_free(&report);
        return command_fail("%s", err.text);
    }
    findings_add(&report);
    fabric_warn(&report);
    struct plugin plugin = plugin_find(report.jobs.rows->library_text);
    take_launch_settings(&launch, &report, &plugin);
    if (json)
        show_json(&report, &job, &launch, with_samples);
    else
        show_text(&report, &job, &plugin, &launch);
    report_free(&launch);
    report_free(&report);
    return EXIT_DONE;
}
