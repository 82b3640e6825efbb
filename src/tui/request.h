/* Changes asked for from the dashboard. They go the way that mpit-set's do. */
#ifndef MPIT_TUI_REQUEST_H
#define MPIT_TUI_REQUEST_H

#include "client/job.h"

struct ui_request {
    char job[JOB_ID_LENGTH + 1];
    enum verb verb;
    bool dry_run; /* only ask whether it would be tried */
    /* One request for each `change` row, with its `comm` and its `setting` rows. */
    struct report plan;

    /* What came of it, as `note` rows of the kinds plain, good, warning and bad. */
    struct report told;
    size_t passed; /* requests that took effect, or in a dry run would be tried */
};

/* Adds a request to the plan unless the last one can take this setting, and then the setting if it
 * has a name. */
void ui_request_add(struct ui_request *request, const char *comm, struct setting setting);
/* Waits for the job, perhaps for many seconds. */
void ui_request_run(struct ui_request *request);
/* A copy with the same plan and nothing told. NULL if memory has run out. */
struct ui_request *ui_request_copy(const struct ui_request *request);
/* Leaves it empty. */
void ui_request_clear(struct ui_request *request);

#endif
