/* How two jobs' variables differ. Between versions of a library, renames are followed and a named
 * value goes by its name. */
#ifndef MPIT_LOG_COMPARE_H
#define MPIT_LOG_COMPARE_H

#include "model/report.h"
#include "vars/plugin.h"

struct side {
    struct report job; /* with all that mpit-log diff reads */
    struct plugin plugin;
};

struct difference {
    enum difference_kind {
        DIFFERENT_SETTING, /* a value at launch, which one job or both were given */
        DIFFERENT_CHANGE,  /* a change that still stood at the end */
        DIFFERENT_DEFAULT,
        DIFFERENT_NAME,
        DIFFERENT_PRESENCE, /* only one job has the variable */
    } kind;
    const char *comm; /* of a change; NULL for job-wide */
    struct variant {
        const char *name; /* NULL if this job has no such variable, or no such change */
        const struct variable *variable;
        const char *value;
        const char *sizes; /* of a change; NULL for all */
    } side[2];
};

struct differences {
    struct difference *rows; /* they borrow from the jobs; the caller frees the array */
    size_t count;
    bool failed;
};

/* Both jobs must have listed their variables for any but their changes to be compared. */
struct differences compare_jobs(struct side sides[2]);

#endif
