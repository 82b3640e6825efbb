#include "tui/openmetrics.h"

#include <inttypes.h>

#include "model/history.h"
#include "util/base.h"
#include "util/text.h"

/* One field of a table. */
struct metric {
    enum table_id table;
    const char *field, *name, *help;
};

static const struct metric metrics[] = {
    {TABLE_jobs, "ranks", "job_ranks", "Ranks in the job."},
    {TABLE_jobs, "started", "job_start_time_seconds", "When it started, since 1970."},
    {TABLE_jobs, "updated", "job_update_time_seconds", "When these figures were taken."},
    {TABLE_ranks, "calls", "rank_calls_total", "MPI calls made."},
    {TABLE_ranks, "bytes", "rank_bytes_total", "Bytes named in MPI calls."},
    {TABLE_ranks, "seconds", "rank_sampled_seconds_total", "Time since MPI_Init returned."},
    {TABLE_ranks, "mpi_seconds", "rank_mpi_seconds_total", "Time in MPI."},
    {TABLE_ranks, "cpu_seconds", "rank_cpu_seconds_total", "Processor time used."},
    {TABLE_ranks, "memory", "rank_memory_bytes", "Resident memory."},
    {TABLE_ranks, "call_seconds", "rank_wait_seconds", "Time so far in the present call."},
    {TABLE_calls, "count", "function_calls_total", "Calls on all ranks."},
    {TABLE_calls, "bytes", "function_bytes_total", "Bytes on all ranks."},
    {TABLE_calls, "seconds", "function_seconds_total", "Time on all ranks."},
    {TABLE_comms, "calls", "comm_calls_total", "Calls by all members."},
    {TABLE_comms, "bytes", "comm_bytes_total", "Bytes by all members."},
    {TABLE_comms, "collectives", "comm_collectives_total", "Blocking collectives entered."},
};

static void print_label(FILE *out, const char *name, const char *value)
{
    struct buffer safe = {0};
    if (!value)
        return;
    text_printable(&safe, value);
    fprintf(out, "%s%s=\"", same(name, "mpit_job") ? "{" : ",", name);
    for (const char *at = buffer_text(&safe); *at; at++) {
        if (*at == '"' || *at == '\\')
            fputc('\\', out);
        fputc(*at, out);
    }
    fputc('"', out);
    buffer_free(&safe);
}

/* Prometheus keeps the label `job` for itself. */
static void begin_sample(FILE *out, const struct report *job, const char *name)
{
    fprintf(out, "mpit_%s", name);
    print_label(out, "mpit_job", text_or(job->jobs.rows[0].id, ""));
}

/* OpenMetrics names a counter's family without _total, and Prometheus's own format, which promtool
 * checks, with it. Leaving a counter's type unsaid is the one way to be right in both. */
static void begin_family(FILE *out, const char *name, const char *help)
{
    fprintf(out, "# HELP mpit_%s %s\n", name, help);
    if (!strstr(name, "_total"))
        fprintf(out, "# TYPE mpit_%s gauge\n", name);
}

static void print_labels(FILE *out, enum table_id table, const void *row)
{
    if (table == TABLE_ranks) {
        print_label(out, "rank", text_number(((const struct rank *)row)->rank).s);
        print_label(out, "host", ((const struct rank *)row)->host);
    } else if (table == TABLE_calls) {
        print_label(out, "function", ((const struct call *)row)->name);
    } else if (table == TABLE_comms) {
        print_label(out, "comm", ((const struct comm *)row)->id);
        print_label(out, "name", ((const struct comm *)row)->name);
    }
}

static void print_metric(FILE *out, const struct report *job, const struct metric *metric)
{
    const struct field *field = table_types[metric->table].fields;
    while (field->name && !same(field->name, metric->field))
        field++;
    begin_family(out, metric->name, metric->help);
    for (size_t i = 0; field->name && i < report_table(job, metric->table)->count; i++) {
        const void *row = report_row(job, metric->table, i);
        if (!field_is_known(row, field) ||
            (metric->table == TABLE_ranks && job->ranks.rows[i].rank < 0))
            continue;
        begin_sample(out, job, metric->name);
        print_labels(out, metric->table, row);
        if (field->type == FIELD_INTEGER)
            fprintf(out, "} %" PRId64 "\n", FIELD_IN(row, field, int64_t));
        else
            fprintf(out, "} %.6f\n", FIELD_IN(row, field, double));
    }
}

void metrics_print(FILE *out, const struct report *job)
{
    const struct job *row = job->jobs.rows;
    begin_family(out, "job_info", "The job's state and library.");
    begin_sample(out, job, "job_info");
    print_label(out, "state", job_state_word(row->state));
    print_label(out, "library", row->library);
    print_label(out, "version", row->version);
    fputs("} 1\n", out);
    for (size_t i = 0; i < COUNT_OF(metrics); i++)
        print_metric(out, job, &metrics[i]);

    struct report standing = {0};
    history_all_in_force(job, &standing);
    begin_family(out, "setting_info", "A setting that a change has left in force.");
    FOR_EACH (setting, standing.settings) {
        begin_sample(out, job, "setting_info");
        print_label(out, "name", setting->name);
        print_label(out, "value", setting->value);
        print_label(out, "comm", history_change(job, setting->change)->comm);
        if (setting->sizes)
            print_label(out, "sizes", setting->sizes);
        fputs("} 1\n", out);
    }
    report_free(&standing);
    fputs("# EOF\n", out);
}
