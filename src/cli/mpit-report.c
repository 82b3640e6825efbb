/* mpit-report: why a job is slow or stuck, and what to do about it. */
#include "report/html.h"
#include "report/summary.h"
#include "util/base.h"
#include "util/command.h"

static int write_page(struct report *job, const char *path)
{
    struct mpit_error err = {"out of memory"};
    struct buffer page = html_page(job);
    bool saved = !page.failed && html_save(path, &page, &err) == 0;
    buffer_free(&page);
    return saved ? EXIT_DONE : command_fail("%s", err.text);
}

int main(int argc, char **argv)
{
    static bool json;
    static const char *html;
    const struct command command = {
        .name = "mpit-report",
        .usage = "[JOB] [OPTION]...",
        .summary = "Say why a running or past job is slow or stuck, and how to fix it.\n"
                   "JOB is an id, the start of one, 'last' (the default) or a log file.",
        .flags =
            (const struct flag[]){
                {"html", 0, "FILE", "write the report to FILE as one page, with pictures",
                 .value = &html},
                {"json", .help = "report as JSON", .given = &json},
                {0},
            },
        .examples = "mpit-report\nmpit-report 7f3a --html report.html",
    };
    int first = command_parse(&command, argc, argv);
    if (argc - first > 1)
        command_misused("give at most one job");
    if (html && (!*html || starts_with(html, "--")))
        command_misused("--html needs the name of a file, such as report.html");
    if (json && same(html, "-"))
        command_misused("--json and --html - cannot share the standard output");

    struct report job = {0};
    struct mpit_error err;
    int status = EXIT_DONE;
    if (summary_read(&job, first < argc ? argv[first] : "last", html ? HTML_PARTS : 0, &err) < 0)
        status = command_fail("%s", err.text);
    else if (html)
        status = write_page(&job, html);
    if (status == EXIT_DONE && json)
        summary_print_json(&job);
    else if (status == EXIT_DONE && !html)
        summary_print(&job, stdout);
    report_free(&job);
    return status;
}
