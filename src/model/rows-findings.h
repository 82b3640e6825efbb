/* The rows that say what is wrong with a job. rows.h has the conventions. */
#ifndef MPIT_MODEL_ROWS_FINDINGS_H
#define MPIT_MODEL_ROWS_FINDINGS_H

#include <stdbool.h>
#include <stdint.h>

#include "model/states.h"

struct finding {
    const char *kind;  /* "shared-cores"; mpit-report(1) lists them */
    const char *title; /* "Ranks share cores" */
    const char *ranks; /* as "0-3,8" */
    const char *evidence;
    const char *fix;   /* a line to paste, or a sentence if no launch line can mend it */
    double lost_share; /* of the run's time, from 0 to 1 */
};

/* One edit of the launch, as part of the fix for the finding of this kind. */
struct remedy {
    const char *kind;
    enum remedy_action action;
    const char *name, *value;
};

/* A kind of finding that could not be looked for. */
struct unchecked {
    const char *kind, *why;
};

/* One frame of a stack that some ranks share. */
struct frame {
    int64_t stack; /* frames of one stack have one number */
    const char *ranks;
    int64_t depth; /* 0 is the innermost */
    const char *symbol, *file;
    int64_t line;
};

#endif
