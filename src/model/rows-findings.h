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

/* One frame of a stack that some ranks share; see stacks.h. */
struct frame {
    int64_t stack; /* frames of one stack have one number */
    const char *ranks;
    int64_t depth; /* 0 is the innermost; unknown for the last MPI call of an unread stack */
    const char *symbol, *file;
    int64_t line;
    const char *object, *build_id; /* these three as in a site; none for an MPI function */
    int64_t offset;
    bool exact;       /* the offset is of the instruction itself, and not a return address */
    const char *note; /* at depth 0: why the stack is not whole, and what would allow that */
    double time;      /* when the oldest of these ranks' stacks was read */
};

/* Ranks that ended badly, in the same way and place. A row with no ranks is for a launcher. */
struct death {
    const char *ranks;
    int64_t rank; /* the first of them to go, whose host and time these are */
    const char *host;
    double time, last_time;
    const char *signal;
    int64_t exit_status, abort_code;
    bool finalized;
    int64_t oom_kills, memory_limit; /* of its cgroup: processes just killed for memory; bytes */
    const char *call;                /* the MPI function that it was in */
    const char *symbol, *file;       /* the rest is the place of its last MPI call, as in a site */
    int64_t line;
    const char *object, *build_id;
    int64_t offset;
};

#endif
