/* A finished job of 100 s, made up row by row, and its findings as text. */
#ifndef MPIT_T_MADE_UP_JOB_H
#define MPIT_T_MADE_UP_JOB_H

#include <math.h>

#include "diagnose/check.h"
#include "unit.h"
#include "vars/plugin.h"

static struct report job;

static inline void begin_job(const char *library_text, const char *launcher)
{
    report_free(&job);
    struct job *row = REPORT_ADD(&job, jobs);
    row->state = JOB_FINISHED;
    row->ranks = row->ranks_seen = 0;
    row->format = 2;
    row->library_text = library_text;
    row->library = report_text(&job, plugin_find(library_text).library);
    row->launcher = launcher;
}

static inline struct machine *add_host(int64_t ranks)
{
    struct machine *host = REPORT_ADD(&job, hosts);
    host->host = report_printf(&job, "node%zu", job.hosts.count - 1);
    host->ranks = ranks;
    return host;
}

/* On the newest host. */
static inline struct rank *add_rank(double mpi_seconds)
{
    struct rank *rank = REPORT_ADD(&job, ranks);
    rank->rank = job.jobs.rows->ranks++;
    job.jobs.rows->ranks_seen++;
    rank->host = job.hosts.rows[job.hosts.count - 1].host;
    rank->seconds = 100;
    rank->mpi_seconds = mpi_seconds;
    rank->calls = 100000;
    return rank;
}

static inline struct env_variable *add_variable(const char *name, const char *value)
{
    struct env_variable *row = REPORT_ADD(&job, environment);
    row->name = name;
    row->value = value;
    row->use = USE_READ;
    return row;
}

/* "kind ranks loss" for each finding. */
static inline const char *found(void)
{
    const char *text = "";
    findings_add(&job);
    FOR_EACH (finding, job.findings)
        text = report_printf(&job, "%s%s%s %s %s", text, *text ? "; " : "", finding->kind,
                             finding->ranks, text_percent(finding->lost_share).s);
    return text;
}

static inline const struct finding *first(void)
{
    static const struct finding none = {"", "", "", "", "", NAN};
    findings_add(&job);
    return job.findings.count ? job.findings.rows : &none;
}

/* "action name value" for each remedy. */
static inline const char *remedies(void)
{
    const char *text = "";
    findings_add(&job);
    FOR_EACH (row, job.remedies)
        text =
            report_printf(&job, "%s%s%s%s%s%s%s", text, *text ? "; " : "",
                          remedy_actions.words[row->action], row->name ? " " : "",
                          text_or(row->name, ""), row->value ? " " : "", text_or(row->value, ""));
    return text;
}

static inline const char *why_unchecked(const char *kind)
{
    findings_add(&job);
    FOR_EACH (row, job.unchecked) {
        if (same(row->kind, kind))
            return row->why;
    }
    return NULL;
}

#endif
