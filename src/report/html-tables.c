/* The page's tables: where the time in MPI went, and the settings. */
#include "client/environment.h"
#include "model/sites.h"
#include "report/html-sections.h"
#include "report/summary.h"
#include "util/base.h"

enum { MOST_SITES = 8, MOST_FUNCTIONS = 5, MOST_SETTINGS = 80, LONGEST_VALUE = 300 };

static void add_costs(struct html *page, int64_t count, int64_t bytes, double share, double error)
{
    html_add(page, "<td class=\"figure\">%s</td><td class=\"figure\">%s</td><td class=\"figure\">",
             text_count((double)count).s, bytes ? text_bytes((double)bytes).s : "");
    if (error >= 0.005)
        html_add(page, "<small class=\"aside\">&plusmn;%s</small> ", text_percent(error).s);
    html_meter(page, "mpi", share);
    html_add(page, "</td></tr>\n");
}

static void list_sites(struct html *page, double all_seconds)
{
    size_t count = page->job->sites.count, shown = LESSER(count, MOST_SITES);
    html_table(page, "Call site|>Calls|>Bytes|>Of all time");
    for (size_t i = 0; i < shown; i++) {
        const struct site *site = &page->job->sites.rows[i];
        html_add(page, "<tr><td><b>%s</b> at <code title=\"%s\">%s</code>", site->function,
                 text_or(site->file, text_or(site->object, "")), site_place(site).s);
        if (site->symbol)
            html_add(page, " <span class=\"aside\">in %s</span>", symbol_short(site->symbol).s);
        html_add(page, "</td>");
        add_costs(page, site->count, site->bytes, site->seconds / all_seconds,
                  site->seconds_error / all_seconds);
    }
    html_table_end(page, shown, count);
}

static void list_functions(struct html *page, double all_seconds)
{
    size_t count = page->job->calls.count, shown = LESSER(count, MOST_FUNCTIONS);
    html_table(page, "Function|>Calls|>Bytes|>Of all time");
    for (size_t i = 0; i < shown; i++) {
        const struct call *call = &page->job->calls.rows[i];
        html_add(page, "<tr><td><b>%s</b></td>", call->name);
        add_costs(page, call->count, call->bytes, call->seconds / all_seconds,
                  call->seconds_error / all_seconds);
    }
    html_table_end(page, shown, count);
}

void html_call_sites(struct html *page)
{
    struct report *job = page->job;
    double all_seconds = summary_rank_seconds(job);
    summary_sort(job);
    html_section(page, "sites", "Top call sites");
    if (job->sites.count)
        list_sites(page, all_seconds);
    else
        html_absent(page, PART_SITES, "No call site was recorded.");
    /* The totals add nothing if every site has been shown. */
    if (job->calls.count && (!job->sites.count || job->sites.count > MOST_SITES))
        list_functions(page, all_seconds);
    html_section_end(page);
}

static void add_name_and_value(struct html *page, const char *name, const char *value)
{
    if (value && strlen(value) > LONGEST_VALUE)
        value = report_printf(&page->scratch, "%.*s [cut short]", LONGEST_VALUE, value);
    html_add(page, "<tr><td><code><b>%s</b>=%s</code>", name, value);
}

static bool has_verdict(const struct report *job, const struct mattered *row)
{
    FOR_EACH (variable, job->environment) {
        if (same(variable->name, row->name) && same(variable->value, row->value) &&
            !starts_with(text_or(row->from, ""), "changed"))
            return true;
    }
    return false;
}

/* Changes, and what files set. */
static void list_others(struct html *page)
{
    struct mattered_list list = summary_settings(page->job);
    size_t count = 0;
    FOR_EACH (row, list) {
        if (count < MOST_SETTINGS && has_verdict(page->job, row))
            continue;
        if (!count)
            html_table(page, "Setting|From");
        if (count++ >= MOST_SETTINGS)
            continue;
        add_name_and_value(page, row->name, row->value);
        html_add(page, "</td><td class=\"place\">%s</td></tr>\n", row->from);
    }
    if (count)
        html_table_end(page, LESSER(count, MOST_SETTINGS), count);
    free(list.rows);
}

/* In the order in which they are shown. */
static const struct {
    enum use use;
    const char *colour, *words;
} verdicts[] = {
    {USE_UNREAD, "bad", "never read"},
    {USE_UNUSED, "doubt", "read, but not used"},
    {USE_USED, "good", "used"},
    {USE_READ, "", "read"},
    {USE_UNKNOWN, "aside", "unknown"},
    {USE_NONE, "aside", "unknown"},
    {USE_LAUNCHER, "", "for the launcher"},
};

static void add_verdict(struct html *page, const struct env_variable *variable, size_t verdict)
{
    struct buffer value = {0}, ranks = {0}, why = {0};
    environment_value(&value, variable);
    environment_ranks(&ranks, variable);
    environment_why(&why, variable);
    add_name_and_value(page, variable->name, value.data);
    if (ranks.size)
        html_add(page, " <span class=\"aside\">on %s</span>", ranks.data);
    html_add(page, "</td><td class=\"place\"><b class=\"%s\">%s</b>", verdicts[verdict].colour,
             variable->value ? verdicts[verdict].words : "");
    if (why.size)
        html_add(page, " <span class=\"aside\">(%s)</span>", why.data + strspn(why.data, "; "));
    html_add(page, "</td></tr>\n");
    buffer_free(&value);
    buffer_free(&ranks);
    buffer_free(&why);
}

static void list_environment(struct html *page)
{
    size_t count = 0;
    for (size_t verdict = 0; verdict < COUNT_OF(verdicts); verdict++) {
        FOR_EACH (variable, page->job->environment) {
            if (!environment_is_setting(variable) || variable->use != verdicts[verdict].use)
                continue;
            if (!count)
                html_table(page, "In the environment|Verdict");
            if (count++ < MOST_SETTINGS)
                add_verdict(page, variable, verdict);
        }
    }
    if (count)
        html_table_end(page, LESSER(count, MOST_SETTINGS), count);
    else
        html_absent(page, PART_CONTEXT,
                    page->job->software.count ? "The environment had no setting that mpit records."
                                              : "Unknown: the environment was not recorded.");
}

void html_settings(struct html *page)
{
    html_section(page, "settings", "Settings that mattered");
    list_environment(page);
    list_others(page);
    if (!page->job->variables.count)
        html_unknown(page, "The library's own variables were not recorded.");
    html_section_end(page);
}
