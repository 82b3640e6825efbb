/* lib/mpit/after-run SINCE, which mpit-run --report starts when its launcher has ended. It reports
 * on the jobs that have its MPIT_RUN, and that started at about that time or later. */
#include <stdio.h>

#include "client/ask.h"
#include "client/job.h"
#include "report/summary.h"
#include "util/base.h"

#define CLOCK_SLACK 120.0 /* seconds between hosts */
#define LONGEST_WAIT (5 * NS_PER_S)

enum { MOST_REPORTS = 3 };

/* Keeps the run's jobs, newest first. A wrong launcher makes many that are all alike. */
static void keep_own(struct job_list *list, const char *run, double since)
{
    size_t kept = 0;
    bool has_wrong_launch = false;
    FOR_EACH (entry, *list) {
        struct job_ref job = job_from_entry(entry);
        struct report rows = {0};
        if (logs_started(&entry->log) < since - CLOCK_SLACK)
            continue;
        if (job_read(&job, &rows, PART_JOB, NULL) == 0 && same(rows.jobs.rows->run, run) &&
            !(has_wrong_launch && rows.jobs.rows->processes > 1)) {
            has_wrong_launch |= rows.jobs.rows->processes > 1;
            list->rows[kept++] = *entry;
        }
        report_free(&rows);
    }
    list->count = kept;
}

/* The daemon of a job that was killed may still be writing its log. */
static void report_on(const char *id, int64_t deadline)
{
    struct report job = {0};
    struct mpit_error err;
    while (daemon_is_there(id) && clock_ns() < deadline)
        sleep_ns(10 * NS_PER_MS);
    putchar('\n');
    if (summary_read(&job, id, 0, &err) == 0)
        summary_print(&job, stdout);
    else
        printf("mpit-run: there is no report on job %s; try mpit-report %s\n", id, id);
    report_free(&job);
}

int main(int argc, char **argv)
{
    const char *run = getenv("MPIT_RUN");
    struct job_list list = {0};
    if (argc != 2 || !run) {
        fputs("This is a part of mpit, which mpit-run --report starts.\n", stderr);
        return 2;
    }
    job_list(&list, NULL);
    keep_own(&list, run, strtod(argv[1], NULL));
    if (!list.count)
        puts("mpit-run: there is no report, because no job of this command left a log");
    if (list.count > MOST_REPORTS)
        printf("\nmpit-run: these are the last %d of %zu jobs; mpit-log lists them all\n",
               MOST_REPORTS, list.count);
    int64_t deadline = clock_ns() + LONGEST_WAIT;
    for (size_t i = LESSER(list.count, MOST_REPORTS); i-- > 0;)
        report_on(list.rows[i].log.id, deadline);
    free(list.rows);
    return 0;
}
