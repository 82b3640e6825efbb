/* What a command asks of a daemon. It borrows its text and its rows. */
#ifndef MPIT_MODEL_REQUEST_H
#define MPIT_MODEL_REQUEST_H

#include "model/report.h"

struct setting_list {
    const struct setting *rows;
    size_t count;
};

struct request {
    enum verb verb;
    int64_t parts;    /* for the verbs that only read: PART_ bits */
    const char *comm; /* as the user typed it */
    double timeout;
    bool dry_run, force;
    const char *tuned_in, *remark; /* for the change's row and its reason */
    struct setting_list settings;  /* in a trial, `change` is the number of the candidate */
    const struct trial *trial;     /* for VERB_TRY */
};

static inline bool request_only_reads(const struct request *request)
{
    return request->verb == VERB_REPORT || request->verb == VERB_READ ||
           request->verb == VERB_STACKS;
}

static inline struct setting_list settings_in(const struct report *report)
{
    return (struct setting_list){report->settings.rows, report->settings.count};
}

#endif
