/* A report as one screen of text. */
#include "util/text.h"
#include <math.h>

#include "client/describe.h"
#include "diagnose/describe.h"
#include "diagnose/stacks.h"
#include "report/summary.h"
#include "util/base.h"

enum { MOST_SITES = 4, MOST_SETTINGS = 4, MOST_STACKS = 3, LONGEST_VALUE = 24 };

#define LEAST_SHOWN 0.005 /* of all time, for a call site after the first */

/* At most `room` bytes of it, with dots if there was more. */
static const char *shortened(struct report *job, const char *text, int room)
{
    int length = GREATER(room, 12) - 3;
    if (strlen(text) <= (size_t)length + 3)
        return text;
    while (length && (text[length] & 0xc0) == 0x80)
        length--;
    return report_printf(job, "%.*s...", length, text);
}

static void add_heading(struct text_table *table, struct report *job, int width)
{
    const struct job *row = job->jobs.rows;
    struct buffer line = {0};
    const char *command = text_or(row->command, "-");
    const char *slash = memrchr(command, '/', strcspn(command, " '"));
    text_table_line(table, STYLE_HEADING, "job %s  %s", text_or(row->id, "?"),
                    shortened(job, slash && *command == '/' ? slash + 1 : command, width - 18));
    summary_size(&line, job);
    buffer_printf(&line, "%s%s, ", row->library ? ", " : "",
                  row->library ? describe_library(row).s : "");
    summary_state(&line, job);
    text_table_wrap(table, STYLE_PLAIN, "", buffer_text(&line), width);
    buffer_free(&line);
}

static void add_site(struct text_table *table, struct report *job, const struct site *site,
                     int width)
{
    struct buffer place = {0};
    if (job->sites.count)
        summary_site(&place, site);
    text_table_cell(table, text_percent(site->seconds / summary_rank_seconds(job)).s);
    text_table_cell(table, site->function);
    text_table_cell(table, text_count((double)site->count).s);
    text_table_cell(table, site->bytes > 0 ? text_bytes((double)site->bytes).s : NULL);
    text_table_cell(table, shortened(job, buffer_text(&place), width - 46));
    buffer_free(&place);
}

/* A log without call sites still has the functions. */
static void add_sites(struct text_table *table, struct report *job, int width)
{
    size_t count = job->sites.count ? job->sites.count : job->calls.count;
    if (!count || isnan(summary_rank_seconds(job)))
        return;
    summary_sort(job);
    text_table_gap(table);
    text_table_columns(table, job->sites.count ? ">TIME|FUNCTION|>CALLS|>BYTES|CALLED AT"
                                               : ">TIME|FUNCTION|>CALLS|>BYTES|");
    for (size_t i = 0; i < LESSER(count, MOST_SITES); i++) {
        const struct call *call = job->sites.count ? NULL : &job->calls.rows[i];
        struct site site = call ? (struct site){.function = call->name,
                                                .count = call->count,
                                                .bytes = call->bytes,
                                                .seconds = call->seconds}
                                : job->sites.rows[i];
        if (!i || site.seconds >= LEAST_SHOWN * summary_rank_seconds(job))
            add_site(table, job, &site, width);
    }
    text_table_end_columns(table);
}

/* A file of many settings is as a rule the site's, and gets one line. */
static void fold_files(struct report *job, struct mattered_list *list)
{
    size_t kept = 0;
    for (size_t i = 0, run = 1; i < list->count; i += run, run = 1) {
        struct mattered row = list->rows[i];
        while (starts_with(text_or(row.from, ""), "file") && i + run < list->count &&
               same(list->rows[i + run].from, row.from))
            run++;
        run = run > 2 ? run : 1;
        row.name = report_printf(job, "%s=%s%s", row.name,
                                 shortened(job, text_or(row.value, "?"), LONGEST_VALUE),
                                 run > 1 ? report_printf(job, " and %zu more", run - 1) : "");
        list->rows[kept++] = row;
    }
    list->count = kept;
}

static void add_settings(struct text_table *table, struct report *job, int width)
{
    struct mattered_list list = summary_settings(job);
    fold_files(job, &list);
    size_t shown = list.count <= MOST_SETTINGS + 1 ? list.count : MOST_SETTINGS;
    int longest = 0;
    for (size_t i = 0; i < shown; i++)
        longest = GREATER(longest, (int)strlen(list.rows[i].name));
    if (shown) {
        text_table_gap(table);
        text_table_columns(table, "SETTING|FROM");
    }
    for (size_t i = 0; i < shown; i++) {
        text_table_cell(table, list.rows[i].name);
        text_table_cell(table,
                        shortened(job, text_or(list.rows[i].from, "-"), width - longest - 2));
    }
    if (shown)
        text_table_end_columns(table);
    if (list.count > shown)
        text_table_line(table, STYLE_PLAIN, "and more: mpit-log show %s",
                        text_or(job->jobs.rows->id, ""));
    free(list.rows);
}

void summary_print(struct report *job, FILE *stream)
{
    struct text_table table = {0};
    int width = text_width_for(stream);
    add_heading(&table, job, width);
    text_table_gap(&table);
    findings_describe(&table, job, width);
    if (job->remedies.count && job->jobs.rows->id) {
        text_table_gap(&table);
        text_table_line(&table, STYLE_PLAIN, "To run it again with the fixes: mpit-replay %s --fix",
                        job->jobs.rows->id);
    }
    if (job->frames.count && job->findings.count && finding_is_fatal(job->findings.rows)) {
        text_table_gap(&table);
        stacks_describe(&table, job, MOST_STACKS, width);
    }
    if (efficiency_of(job).seconds > 0)
        text_table_gap(&table);
    efficiency_describe(&table, job, width);
    add_sites(&table, job, width);
    add_settings(&table, job, width);
    if (job->unchecked.count)
        text_table_gap(&table);
    findings_describe_unchecked(&table, job, width);
    text_table_print(&table, stream);
}
