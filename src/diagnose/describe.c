#include "diagnose/describe.h"

#include <math.h>
#include <stdio.h>

#include "diagnose/findings.h"
#include "util/base.h"
#include "util/text.h"

void finding_headline(struct buffer *out, const struct report *job, const struct finding *finding)
{
    buffer_printf(out, "%s", text_or(finding->title, text_or(finding->kind, "?")));
    if (finding->lost_share >= 0.005)
        buffer_printf(out, ": about %s of the run %s lost",
                      text_percent(fmin(finding->lost_share, 0.99)).s,
                      job->jobs.rows->state == JOB_RUNNING ? "so far was" : "was");
}

static void list_unchecked(struct buffer *out, const struct report *job, const char *between)
{
    const char *separator = "";
    FOR_EACH (first, job->unchecked) {
        bool told = false;
        for (const struct unchecked *row = job->unchecked.rows; row < first; row++)
            told |= same(row->why, first->why);
        if (told)
            continue;
        FOR_EACH (row, job->unchecked) {
            if (same(row->why, first->why))
                buffer_printf(out, "%s%s", row == first ? separator : ", ", row->kind);
        }
        buffer_printf(out, " (%s)", first->why);
        separator = between;
    }
}

void unchecked_describe(struct buffer *out, const struct report *job)
{
    list_unchecked(out, job, "; ");
}

static void describe_finding(struct text_table *table, const struct report *job,
                             const struct finding *finding, int width)
{
    char number[24];
    struct buffer headline = {0};
    int indent = snprintf(number, sizeof number, "%td. ", finding - job->findings.rows + 1);
    finding_headline(&headline, job, finding);
    text_table_wrap(table, STYLE_HEADING, number, buffer_text(&headline), width);
    buffer_free(&headline);
    memset(number, ' ', (size_t)indent);
    text_table_wrap(table, STYLE_PLAIN, number, text_or(finding->evidence, ""), width);
    memcpy(number + indent, "Fix: ", sizeof "Fix: ");
    if (finding->fix && finding_has_line(job, finding))
        text_table_line(table, STYLE_WARNING, "%s%s", number, finding->fix);
    else if (finding->fix)
        text_table_wrap(table, STYLE_WARNING, number, finding->fix, width);
}

void findings_describe(struct text_table *table, const struct report *job, int width)
{
    if (!job->findings.count)
        text_table_line(table, STYLE_HEADING, "No findings%s.",
                        job->unchecked.count ? " in what was checked" : "");
    FOR_EACH (finding, job->findings) {
        if (finding > job->findings.rows)
            text_table_gap(table);
        describe_finding(table, job, finding, width);
    }
}

void findings_describe_unchecked(struct text_table *table, const struct report *job, int width)
{
    struct buffer text = {0};
    if (!job->unchecked.count)
        return;
    list_unchecked(&text, job, "\n");
    text_table_wrap(table, STYLE_PLAIN, "Not checked: ", buffer_text(&text), width);
    buffer_free(&text);
}

static void add_efficiency(struct text_table *table, const char *name, double share,
                           const char *meaning, int width)
{
    enum { BAR = 10, WITH_BARS = 80 };
    char bar[BAR + 3] = "";
    for (int at = 0; width >= WITH_BARS && at < BAR + 2; at++)
        bar[at] = (char)(at >= BAR ? ' ' : at < lround(share * BAR) ? '#' : '.');
    text_table_line(table, *name == ' ' ? STYLE_PLAIN : STYLE_HEADING, "%-19s %4s  %s%s", name,
                    text_percent(share).s, bar, meaning);
}

void efficiency_describe(struct text_table *table, const struct report *job, int width)
{
    struct efficiency it = efficiency_of(job);
    char balance[256], communication[256];
    if (!(it.seconds > 0))
        return;
    snprintf(balance, sizeof balance, "%s on average, %s at most",
             text_duration(it.parallel * it.seconds).s,
             text_duration(it.communication * it.seconds).s);
    snprintf(communication, sizeof communication, "the busiest rank spent %s in MPI",
             text_duration((1 - it.communication) * it.seconds).s);
    add_efficiency(table, "Parallel efficiency", it.parallel, "the ranks' time outside MPI", width);
    add_efficiency(table, "  load balance", it.load_balance, balance, width);
    add_efficiency(table, "  communication", it.communication, communication, width);
}
