/* Where the time moved between two jobs: to which functions, call sites and communicators. */
#ifndef MPIT_LOG_MOVED_H
#define MPIT_LOG_MOVED_H

#include <jansson.h>

#include "log/causes.h"
#include "util/text-table.h"

enum moved_by { MOVED_BY_FUNCTION, MOVED_BY_SITE, MOVED_BY_COMM, MOVED_WAYS };

struct moved {
    struct move {
        const char *key, *name;
        double seconds[2]; /* for the mean rank */
    } * rows;              /* the largest change first; the caller frees it */
    size_t count;
    bool is_known;
};

/* What cannot be compared is noted in `causes`, which also keeps the text. */
struct moved moved_find(struct causes *causes, enum moved_by by);
/* The few largest. `span` is the longer job's seconds. */
void moved_describe(struct text_table *table, const struct moved *moved, enum moved_by by,
                    double span);
/* An array of name, a, b and change; or null. */
json_t *moved_json(const struct moved *moved);

#endif
