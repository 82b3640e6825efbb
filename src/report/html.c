/* The page as a whole, with its heading, findings and efficiency. */
#include "report/html.h"

#include <math.h>

#include "client/describe.h"
#include "diagnose/describe.h"
#include "diagnose/stacks.h"
#include "report/html-sections.h"
#include "report/summary.h"
#include "util/base.h"

enum {
    LONGEST_TITLE = 100,
    MOST_FINDINGS = 30,
    MOST_NOTES = 20,
    MOST_STACKS = 20,
    STACK_WIDTH = 100
};

static const char style[] = {
#include "gen/html-style.inc"
};

static const char *said_by(struct html *page, void (*say)(struct buffer *, const struct report *))
{
    struct buffer text = {0};
    say(&text, page->job);
    const char *kept = report_text(&page->scratch, buffer_text(&text));
    buffer_free(&text);
    return kept;
}

static const char *headline(struct html *page, const struct finding *finding)
{
    struct buffer text = {0};
    finding_headline(&text, page->job, finding);
    const char *kept = report_text(&page->scratch, buffer_text(&text));
    buffer_free(&text);
    return kept;
}

static void add_head(struct html *page, const char *title)
{
    html_add(page,
             "<!DOCTYPE html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">\n"
             "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n"
             "<meta http-equiv=\"Content-Security-Policy\" "
             "content=\"default-src 'none'; style-src 'unsafe-inline'\">\n"
             "<title>%s: mpit report on job %s</title>\n<style>\n",
             title, page->job->jobs.rows->id);
    buffer_add(&page->out, style, sizeof style);
    html_add(page, "</style>\n</head>\n<body>\n");
}

static void add_figure(struct html *page, const char *name, const char *figure)
{
    html_add(page, "<div><dt>%s</dt><dd>%s</dd></div>\n", name,
             same(figure, "-") ? "unknown" : figure);
}

static void add_heading(struct html *page, const char *title)
{
    const struct report *job = page->job;
    const struct job *row = job->jobs.rows;
    html_add(page, "<header>\n<p class=\"aside\">Job %s &middot; %s &middot; %s</p>\n<h1>%s</h1>\n",
             row->id, said_by(page, summary_size), said_by(page, summary_state), title);
    if (job->findings.count)
        html_add(page, "<p class=\"verdict bad\">%s</p>\n", headline(page, job->findings.rows));
    else if (job->unchecked.count)
        html_add(page, "<p class=\"verdict\">No findings in what was checked</p>\n");
    else
        html_add(page, "<p class=\"verdict good\">No findings</p>\n");

    double calls = job->calls.count ? 0 : NAN, bytes = calls;
    FOR_EACH (call, job->calls) {
        calls += call->count >= 0 ? (double)call->count : NAN;
        bytes += call->bytes >= 0 ? (double)call->bytes : NAN;
    }
    html_add(page, "<dl class=\"figures\">\n");
    add_figure(page, "Parallel efficiency", text_percent(efficiency_of(job).parallel).s);
    add_figure(page, row->state == JOB_RUNNING ? "Time so far" : "Time",
               text_duration(job_seconds(row)).s);
    add_figure(page, "MPI calls", text_count(calls).s);
    add_figure(page, "Bytes in those calls", text_bytes(bytes).s);
    html_add(page, "</dl>\n<nav><a href=\"#findings\">Findings</a> "
                   "<a href=\"#efficiency\">Efficiency</a> <a href=\"#ranks\">Ranks</a> "
                   "<a href=\"#timeline\">Over time</a> <a href=\"#sites\">Call sites</a> "
                   "<a href=\"#peers\">Peers</a> <a href=\"#sizes\">Sizes</a> "
                   "<a href=\"#cores\">Cores</a> <a href=\"#settings\">Settings</a> "
                   "<a href=\"#job\">The job</a></nav>\n</header>\n");
}

static void add_finding(struct html *page, const struct finding *finding, size_t number)
{
    html_add(page,
             "<article class=\"finding\">\n<header><h3>%zu. %s</h3><code class=\"aside\">%s</code>"
             "</header>\n<p>%s</p>\n",
             number, headline(page, finding), finding->kind, text_or(finding->evidence, ""));
    if (finding->fix && finding_has_line(page->job, finding))
        html_add(page, "<p class=\"label\">Fix</p>\n<pre>%s</pre>\n", finding->fix);
    else if (finding->fix)
        html_add(page, "<p><b>Fix:</b> %s</p>\n", finding->fix);
    html_add(page, "</article>\n");
}

/* Kinds that were left out for one reason share a line. */
static void add_unchecked(struct html *page)
{
    const struct report *job = page->job;
    html_add(page, "<h3>Not checked</h3>\n<ul class=\"aside\">\n");
    FOR_EACH (first, job->unchecked) {
        bool told = false;
        for (const struct unchecked *row = job->unchecked.rows; row < first; row++)
            told |= same(row->why, first->why);
        if (told)
            continue;
        html_add(page, "<li>");
        FOR_EACH (row, job->unchecked) {
            if (same(row->why, first->why))
                html_add(page, "%s<code>%s</code>", row == first ? "" : ", ", row->kind);
        }
        html_add(page, ": %s</li>\n", first->why);
    }
    html_add(page, "</ul>\n");
}

static void add_findings(struct html *page)
{
    const struct report *job = page->job;
    html_section(page, "findings", "Findings");
    for (size_t i = 0; i < LESSER(job->findings.count, MOST_FINDINGS); i++)
        add_finding(page, &job->findings.rows[i], i + 1);
    if (job->findings.count > MOST_FINDINGS)
        html_add(page, "<p>And %zu more, which <code>mpit-report</code> lists.</p>\n",
                 job->findings.count - MOST_FINDINGS);
    if (!job->findings.count)
        html_add(page, "<p>None of the checks that could be made found a fault.</p>\n");
    if (job->remedies.count)
        html_add(page,
                 "<p>To run the job again with every launch line above merged into one: "
                 "<code>mpit-replay %s --fix</code></p>\n",
                 job->jobs.rows->id);
    if (job->unchecked.count)
        add_unchecked(page);
    html_section_end(page);
}

static void add_stacks(struct html *page)
{
    struct text_table table = {0};
    enum style line_style;
    size_t at = 0;
    stacks_describe(&table, page->job, MOST_STACKS, STACK_WIDTH);
    html_section(page, "stacks", "Where the ranks were");
    html_add(page, "<pre class=\"stacks\">");
    for (const char *line; (line = text_table_next(&table, &at, &line_style));)
        html_add(page, line_style == STYLE_HEADING ? "<b>%s</b>\n" : "%s\n", line);
    html_add(page, "</pre>\n");
    html_section_end(page);
    text_table_free(&table);
}

static void add_branch(struct html *page, const char *name, const char *meaning, double share)
{
    html_add(page, "<li><div><span><b>%s</b><small>%s</small></span>", name, meaning);
    html_meter(page, "own", share);
    html_add(page, "</div>\n");
}

static void add_efficiency(struct html *page)
{
    struct efficiency efficiency = efficiency_of(page->job);
    html_section(page, "efficiency", "Efficiency");
    html_add(page, "<ul class=\"tree\">\n");
    add_branch(page, "Parallel efficiency",
               "The share of all ranks' time outside MPI: the product of the next two.",
               efficiency.parallel);
    html_add(page, "<ul>\n");
    add_branch(page, "Load balance",
               "Time outside MPI: the average rank's, over the busiest rank's.",
               efficiency.load_balance);
    add_branch(page, "Communication", "The busiest rank's time outside MPI, over the whole run's.",
               efficiency.communication);
    html_add(page, "</ul>\n</ul>\n");
    html_section_end(page);
}

static void add_fact(struct html *page, const char *name, const char *text, bool is_code)
{
    if (text && is_code)
        html_add(page, "<dt>%s</dt><dd><code>%s</code></dd>\n", name, text);
    else if (text)
        html_add(page, "<dt>%s</dt><dd>%s</dd>\n", name, text);
}

static void add_facts(struct html *page)
{
    const struct report *job = page->job;
    const struct job *row = job->jobs.rows;
    html_section(page, "job", "The job");
    html_add(page, "<dl class=\"facts\">\n");
    add_fact(page, "Command", row->command, true);
    add_fact(page, "Launched as", row->launcher, true);
    add_fact(page, "Directory", row->directory, true);
    add_fact(page, "Started", text_date(row->started).s, false);
    add_fact(page, "First host", row->host, false);
    add_fact(page, "Slurm job", row->slurm_job, false);
    add_fact(page, "MPI library", describe_library(row).s, false);
    for (size_t i = 0; i < LESSER(job->software.count, MOST_NOTES); i++) {
        const struct software *part = &job->software.rows[i];
        if (!text_in_list("program,mpi", part->role))
            add_fact(page, same(part->role, "module") ? "Module" : "Library",
                     report_printf(&page->scratch, "%s %s", text_or(part->name, "-"),
                                   text_or(part->version, "")),
                     false);
    }
    for (size_t i = 0; i < LESSER(job->notes.count, MOST_NOTES); i++)
        add_fact(page, "Note", job->notes.rows[i].text, false);
    html_add(page, "</dl>\n");
    html_section_end(page);
}

struct buffer html_page(struct report *job)
{
    struct html page = {.job = job};
    const char *command = text_or(job->jobs.rows->command, "An unknown program");
    size_t length = strnlen(command, LONGEST_TITLE);
    while (length && (command[length] & 0xc0) == 0x80) /* not within a character */
        length--;
    const char *title =
        report_printf(&page.scratch, "%.*s%s", (int)length, command, command[length] ? "..." : "");
    add_head(&page, title);
    add_heading(&page, title);
    html_add(&page, "<main>\n");
    add_findings(&page);
    if (job->frames.count)
        add_stacks(&page);
    add_efficiency(&page);
    html_time_by_rank(&page);
    html_timeline(&page);
    html_call_sites(&page);
    html_peers(&page);
    html_sizes(&page);
    html_cores(&page);
    html_settings(&page);
    add_facts(&page);
    html_add(&page,
             "</main>\n<footer>Made by mpit " MPIT_VERSION
             ", from the job's figures of %s. The man "
             "page mpit-report(1) explains each finding.</footer>\n</body>\n</html>\n",
             text_date(job->jobs.rows->updated).s);
    page.out.failed |= page.scratch.failed || job->failed;
    report_free(&page.scratch);
    return page.out;
}
