/* wrong-launcher. The rank itself sees it, and says so in the job's row; see launch/alone.h. */
#include <inttypes.h>
#include <math.h>

#include "diagnose/check.h"
#include "launch/alone.h"
#include "util/base.h"

static const struct launcher *launcher_of_family(const char *family)
{
    for (const struct launcher *const *each = launchers; *each; each++) {
        if ((*each)->family && same((*each)->family, family))
            return *each;
    }
    return NULL;
}

void check_wrong_launcher(struct report *job)
{
    const struct job row = *job->jobs.rows;
    const struct launcher *used = launcher_of_family(row.started_by);
    /* A log of format 1 may have several such processes as one job. */
    int64_t processes = GREATER(row.processes, (int64_t)job->ranks.count);
    if (row.ranks != 1 || processes < 2) {
        if (row.ranks < 1)
            unchecked_add(job, KIND_WRONG_LAUNCHER, "the job's size is not known");
        else if (row.ranks == 1 && report_lacks(job, PART_CONTEXT))
            unchecked_add(job, KIND_WRONG_LAUNCHER, "this log does not say what was launched");
        return;
    }
    const char *library = text_or(row.library, "an MPI library");
    bool speaks_any = used && used->protocol_option;
    if (speaks_any)
        remedy_add(job, KIND_WRONG_LAUNCHER, REMEDY_LAUNCHER, "protocol",
                   launcher_of_library(row.library)->protocol);
    else if (row.own_launcher)
        remedy_add(job, KIND_WRONG_LAUNCHER, REMEDY_LAUNCHER, NULL, row.own_launcher);
    finding_add(job, KIND_WRONG_LAUNCHER,
                (struct finding){
                    .title = "The launcher does not suit the MPI library",
                    .ranks = "0",
                    .evidence = report_printf(
                        job,
                        "The program uses %s, which could not talk to %s. So each of the %" PRId64
                        " processes ran alone as rank 0 of 1, and this job is one of them.",
                        library, launcher_phrase(row.started_by, row.library).s, processes),
                    .fix = report_printf(job, "Start the job with the launcher that came with %s.",
                                         library),
                    .lost_share = NAN});
}
