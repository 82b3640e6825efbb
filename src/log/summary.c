#include "log/summary.h"

#include <stdio.h>
#include <unistd.h>

#include "diagnose/findings.h"
#include "log/search.h"
#include "settings/library-names.h"
#include "site/drop-folder.h"
#include "util/base.h"
#include "vars/variable.h"

struct summing {
    const struct filter *filter;
    struct totals totals;
};

static bool has_setting(const struct job_summary *job, const char *pattern)
{
    FOR_EACH (setting, job->settings) {
        if (variable_matches(setting->name, pattern))
            return true;
        for (const struct library_prefix *each = library_prefixes; each->text; each++) {
            if (starts_with(setting->name, each->text) &&
                variable_matches(setting->name + strlen(each->text), pattern))
                return true;
        }
    }
    return false;
}

static void take_summary(void *context, const struct job_summary *job, uid_t owner)
{
    struct summing *summing = context;
    struct job row = {.state = job->state, .started = job->started, .command = job->program};
    bool passes = filter_passes_row(summing->filter, &row);
    FOR_EACH (setting, summing->filter->settings)
        passes = passes && has_setting(job, *setting);
    if (passes)
        totals_add(&summing->totals, job, owner);
}

static void tell_of_skipped(const struct drop_reading *reading, const char *site)
{
    static const char *const words[SKIPPED_KINDS] = {[SKIPPED_MALFORMED] = "malformed",
                                                     [SKIPPED_HUGE] = "too large",
                                                     [SKIPPED_LINKED] = "linked",
                                                     [SKIPPED_UNREADABLE] = "unreadable"};
    struct buffer kinds = {0};
    size_t all = 0;
    for (enum skipped kind = 0; kind < SKIPPED_KINDS; kind++) {
        all += reading->skipped[kind];
        if (reading->skipped[kind])
            buffer_printf(&kinds, "%s%zu %s", kinds.size ? ", " : "", reading->skipped[kind],
                          words[kind]);
    }
    if (all)
        command_fail("skipped %zu file%s in %s: %s", all, all == 1 ? "" : "s", site,
                     buffer_text(&kinds));
    if (reading->is_unprotected)
        command_fail("users can remove each other's files in %s; chmod +t prevents that", site);
    buffer_free(&kinds);
}

static int read_site(struct summing *summing, const char *site, struct mpit_error *err)
{
    FOR_EACH (setting, summing->filter->settings) {
        if (strchr(*setting, '='))
            command_misused("a site's summaries have no values, so give --setting only a name");
    }
    struct drop_reading reading = {.earliest = summing->filter->earliest,
                                   .latest = summing->filter->latest,
                                   .take = take_summary,
                                   .context = summing};
    if (drop_read(site, &reading, err) < 0)
        return -1;
    tell_of_skipped(&reading, site);
    return 0;
}

static void add_log(struct totals *totals, const struct job_entry *entry)
{
    struct job_ref ref = job_from_entry(entry);
    struct report job = {0};
    struct buffer text = {0};
    struct job_summary summary;
    struct mpit_error err;
    if (job_read(&ref, &job, FINDINGS_PARTS, &err) < 0) {
        command_fail("left out: %s", err.text);
    } else {
        job_summary_write(&text, &job);
        if (!text.failed && job_summary_parse(&summary, text.data, text.size))
            totals_add(totals, &summary, geteuid());
        else
            command_fail("left out: the figures of job %s make no sense", ref.id);
    }
    buffer_free(&text);
    report_free(&job);
}

static int read_logs(struct summing *summing, struct mpit_error *err)
{
    struct search search;
    bool on_terminal = isatty(STDERR_FILENO);
    int64_t began = clock_ns();
    int status = search_logs(&search, summing->filter, 0, err);
    for (size_t i = 0; status == 0 && i < search.list.count; i++) {
        add_log(&summing->totals, &search.list.rows[i]);
        if (on_terminal && clock_ns() - began > NS_PER_S / 2)
            fprintf(stderr, i + 1 < search.list.count ? "read %zu of %zu logs\r" : "\033[K", i + 1,
                    search.list.count);
    }
    search_free(&search);
    return status;
}

static enum total_key key_named(const char *name)
{
    static const char *const names[TOTAL_KEYS] = {
        [BY_PROGRAM] = "program", [BY_USER] = "user", [BY_FINDING] = "finding",
        [BY_SETTING] = "setting", [BY_HOST] = "host", [BY_LIBRARY] = "library"};
    for (enum total_key key = 0; key < TOTAL_KEYS; key++) {
        if (same(name, names[key]))
            return key;
    }
    command_misused("--by takes " SUMMARY_KEYS ", not '%s'", name);
}

int log_summary(const struct filter *filter, const char *site, const char *by, size_t limit,
                enum summary_form form)
{
    struct summing summing = {filter, {.by = key_named(by)}};
    struct mpit_error err = {"out of memory"};
    bool done = (site ? read_site(&summing, site, &err) : read_logs(&summing, &err)) == 0;
    totals_sort(&summing.totals);
    done &= !summing.totals.failed;
    if (done)
        summary_print_totals(&summing.totals, limit, form);
    totals_free(&summing.totals);
    return done ? EXIT_DONE : command_fail("%s", err.text);
}
