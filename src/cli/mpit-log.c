/* mpit-log: the jobs that have been logged. */
#include "log/export.h"
#include "log/log.h"
#include "log/summary.h"
#include "util/base.h"
#include "util/text.h"

static struct {
    struct filter filter;
    const char *limit, *keep, *format, *comm, *site, *by;
    bool json, samples, dry_run;
} asked;

static const struct flag flags[] = {
    {"program", 'p', "PATTERN", "jobs with this word, or file name, in their command",
     .value = &asked.filter.program},
    {"state", 0, "STATE,...", "running, finished, aborted or lost", .value = &asked.filter.states},
    {"since", 0, "WHEN", "started at or after a date (2025-03-01) or age (12h, 30d)",
     .value = &asked.filter.since},
    {"before", 0, "WHEN", "started before it", .value = &asked.filter.before},
    {"setting", 's', "NAME[=V]", "given this setting, at launch or later; may be repeated",
     .values = &asked.filter.settings},
    {"limit", 'n', "N", "list, summary: the first N rows, or with 0 all (20; all as JSON or CSV)",
     .value = &asked.limit},
    {"samples", .help = "show --json: add the tables of samples", .given = &asked.samples},
    {"format", 0, "FORMAT", "export: " LOG_EXPORT_FORMATS "; summary takes only csv",
     .value = &asked.format},
    {"site", 0, "DIR", "summary: of all users' jobs, from the site's folder", .value = &asked.site},
    {"by", 0, "KEY", "summary: by " SUMMARY_KEYS, .value = &asked.by},
    {"comm", 'c', "C", "export: with this communicator's own changes", .value = &asked.comm},
    {"keep", 0, "N", "prune: all but the newest N of the jobs that match", .value = &asked.keep},
    {"dry-run", .help = "prune: only say what would be removed", .given = &asked.dry_run},
    {"json", .help = "report as JSON", .given = &asked.json},
    {0},
};

static size_t limit(void)
{
    const char *usual = asked.json || asked.format ? "0" : "20";
    return (size_t)command_number("limit", text_or(asked.limit, usual), 0, 1e9);
}

static int list(char **jobs)
{
    (void)jobs;
    return log_list(&asked.filter, limit(), asked.json);
}

static int summary(char **jobs)
{
    (void)jobs;
    if (asked.format && (asked.json || !same(asked.format, "csv")))
        command_misused("summary takes either --format csv or --json");
    if (asked.site && !*asked.site)
        command_misused("--site needs a folder");
    return log_summary(&asked.filter, asked.site, text_or(asked.by, "program"), limit(),
                       asked.json     ? SUMMARY_JSON
                       : asked.format ? SUMMARY_CSV
                                      : SUMMARY_TABLE);
}

static int show(char **jobs)
{
    if (asked.samples && !asked.json)
        command_misused("--samples needs --json");
    return log_show(text_or(jobs[0], "last"), asked.json, asked.samples);
}

static int diff(char **jobs)
{
    return log_diff(jobs[0], jobs[1], asked.json);
}

static int export(char **jobs)
{
    if (!asked.format)
        command_misused("export needs --format " LOG_EXPORT_FORMATS);
    return log_export(text_or(jobs[0], "last"), asked.format, asked.comm);
}

static int prune(char **jobs)
{
    (void)jobs;
    if (!asked.keep && filter_is_empty(&asked.filter))
        command_misused(
            "prune needs to be told which logs to remove, as with --before 30d or --keep 100");
    double keep = command_number("keep", text_or(asked.keep, "0"), 0, 1e9);
    return log_prune(&asked.filter, (size_t)keep, asked.dry_run, asked.json);
}

#define FILTERS "program,state,since,before,setting,"

static const struct action {
    const char *name;
    int (*run)(char **jobs);
    int fewest, most; /* jobs */
    const char *options;
} actions[] = {
    {"list", list, 0, 0, FILTERS "limit,json"},
    {"show", show, 0, 1, "samples,json"},
    {"diff", diff, 2, 2, "json"},
    {"export", export, 0, 1, "format,comm"},
    {"summary", summary, 0, 0, FILTERS "site,by,limit,format,json"},
    {"prune", prune, 0, 0, FILTERS "keep,dry-run,json"},
};

static int run(const struct action *action, char **jobs, int count)
{
    if (count > action->most)
        command_misused("too many arguments for %s", action->name);
    if (count < action->fewest)
        command_misused("%s needs %d jobs", action->name, action->fewest);
    for (const struct flag *flag = flags; flag->name; flag++) {
        bool given = flag->given   ? *flag->given
                     : flag->value ? *flag->value != NULL
                                   : flag->values->count > 0;
        if (given && !text_in_list(action->options, flag->name))
            command_misused("%s has no option --%s", action->name, flag->name);
    }
    filter_check(&asked.filter);
    return action->run(jobs);
}

int main(int argc, char **argv)
{
    const struct command command = {
        .name = "mpit-log",
        .usage = "[list] [OPTION]...\nshow [JOB] [OPTION]...\ndiff JOB JOB [OPTION]...\n"
                 "export [JOB] --format FORMAT [--comm COMM]\n"
                 "summary [--site DIR] [--by KEY] [OPTION]...\nprune OPTION...",
        .summary = "List, show, compare, export, sum up and remove the logs of MPI jobs.\n"
                   "JOB is an id, the start of one, 'last' or a log file.",
        .flags = flags,
        .examples =
            "mpit-log --program lmp --since 7d\nmpit-log show last\nmpit-log diff 7f3a last\n"
            "mpit-log export last --format env\nmpit-log summary --by finding --since 7d\nmpit-log "
            "prune --before 90d --dry-run",
    };
    int first = command_parse(&command, argc, argv);
    const char *name = first < argc ? argv[first++] : "list";
    for (size_t i = 0; i < COUNT_OF(actions); i++) {
        if (same(name, actions[i].name))
            return run(&actions[i], argv + first, argc - first);
    }
    command_misused(
        "there is no action '%s'; there are list, show, diff, export, summary and prune", name);
}
