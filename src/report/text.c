/* A report as one screen of text. */
#include "util/text.h"
#include "diagnose/describe.h"
#include "report/summary.h"
#include "util/base.h"

static void add_heading(struct text_table *table, const struct report *job)
{
    struct buffer line = {0};
    buffer_printf(&line, "job %s  %s  ", text_or(job->jobs.rows->id, "?"),
                  text_or(job->jobs.rows->command, "-"));
    summary_size(&line, job);
    buffer_printf(&line, "  ");
    summary_state(&line, job);
    text_table_line(table, STYLE_HEADING, "%s", buffer_text(&line));
    buffer_free(&line);
}

void summary_print(struct report *job, FILE *stream)
{
    struct text_table table = {0};
    int width = text_width_for(stream);
    add_heading(&table, job);
    text_table_gap(&table);
    findings_describe(&table, job, width);
    text_table_gap(&table);
    findings_describe_unchecked(&table, job, width);
    text_table_print(&table, stream);
}
