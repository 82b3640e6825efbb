#include "client/pvars.h"

#include "client/ask.h"

#define PARTS (PART_READINGS | PART_COUNTERS)
#define ANSWER_PATIENCE 5.0

int job_read_pvars(const struct job_ref *job, struct report *report, struct mpit_error *err)
{
    struct report question = {0};
    struct request *request = REPORT_ADD(&question, requests);
    request->verb = "read";
    request->parts = PARTS;
    bool answered =
        job->running && daemon_ask(job->id, &question, report, ANSWER_PATIENCE) == ASK_ANSWERED;
    report_free(&question);
    return answered ? 0 : job_read_log(job, report, PARTS, err);
}
