/* mpit-log list */
#include <stdlib.h>

#include "cli/command.h"
#include "cli/json.h"
#include "cli/log.h"
#include "client/describe.h"
#include "client/job.h"
#include "core/base.h"

static void print_table(const struct report *jobs, size_t left_out)
{
    struct sheet sheet = {0};
    sheet_table(&sheet, "JOB|STATE|STARTED|>TIME|>RANKS|LIBRARY|COMMAND");
    FOR_EACH (job, jobs->jobs) {
        sheet_cell(&sheet, job->id);
        sheet_cell(&sheet, job->state);
        sheet_cell(&sheet, text_date(job->started).s);
        sheet_cell(&sheet, text_duration(job_seconds(job)).s);
        sheet_cell(&sheet, describe_size(job).s);
        sheet_cell(&sheet, describe_library(job).s);
        sheet_cell(&sheet, job->command);
    }
    sheet_end_table(&sheet);
    if (left_out)
        sheet_line(&sheet, STYLE_PLAIN, "and %zu older jobs; --limit 0 lists them all", left_out);
    sheet_print(&sheet, stdout);
}

int log_list(size_t limit, bool json)
{
    struct job_list list;
    struct report jobs = {0};
    struct mpit_error err;
    if (job_list(&list, &err) < 0)
        return command_fail("%s", err.text);
    size_t read = 0;
    for (; read < list.count && (!limit || jobs.jobs.count < limit); read++) {
        struct job_ref job = job_from_entry(&list.rows[read]);
        struct report report = {0};
        if (job_read(&job, &report, PART_JOB, &err) == 0)
            report_add_copy(&jobs, TABLE_jobs, report.jobs.rows);
        else
            command_fail("left out: %s", err.text);
        report_free(&report);
    }
    if (json)
        json_print(json_rows(&jobs, TABLE_jobs), false);
    else if (jobs.jobs.count)
        print_table(&jobs, list.count - read);
    else
        puts("No job has been logged yet. Start one with: mpit-run -- mpirun ...");
    report_free(&jobs);
    free(list.rows);
    return EXIT_DONE;
}
