/* A report as JSON. */
#include "model/json.h"

#include "report/summary.h"
#include "util/base.h"

enum { MOST_SITES = 20 };

static json_t *settings_json(struct report *job)
{
    struct mattered_list list = summary_settings(job);
    json_t *all = json_array();
    FOR_EACH (row, list) {
        json_array_append_new(all, json_pack("{so so so}", "name", json_text(row->name), "value",
                                             json_text(row->value), "from", json_text(row->from)));
    }
    free(list.rows);
    return all;
}

void summary_print_json(struct report *job)
{
    struct efficiency efficiency = efficiency_of(job);
    json_t *all = json_pack(
        "{so s{so so so} so so so}", "job", json_row(TABLE_jobs, job->jobs.rows), "efficiency",
        "parallel", json_figure(efficiency.parallel), "load_balance",
        json_figure(efficiency.load_balance), "communication",
        json_figure(efficiency.communication), "findings", json_rows(job, TABLE_findings),
        "remedies", json_rows(job, TABLE_remedies), "unchecked", json_rows(job, TABLE_unchecked));
    size_t listed = LESSER(job->sites.count, MOST_SITES);
    json_t *sites = report_lacks(job, PART_SITES) ? json_null() : json_array();
    summary_sort(job);
    for (size_t i = 0; i < listed; i++)
        json_array_append_new(sites, json_row(TABLE_sites, &job->sites.rows[i]));
    json_object_set_new(all, "sites", sites);
    json_object_set_new(all, "settings", settings_json(job));
    json_object_set_new(all, "stacks", json_stacks(job));
    json_print(all, false);
}
