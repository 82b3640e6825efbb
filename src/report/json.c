/* A report as JSON. */
#include "model/json.h"

#include "report/summary.h"

void summary_print_json(struct report *job)
{
    struct efficiency efficiency = efficiency_of(job);
    json_t *all = json_pack(
        "{so s{so so so} so so so}", "job", json_row(TABLE_jobs, job->jobs.rows), "efficiency",
        "parallel", json_figure(efficiency.parallel), "load_balance",
        json_figure(efficiency.load_balance), "communication",
        json_figure(efficiency.communication), "findings", json_rows(job, TABLE_findings),
        "remedies", json_rows(job, TABLE_remedies), "unchecked", json_rows(job, TABLE_unchecked));
    json_print(all, false);
}
