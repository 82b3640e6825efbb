/* What is wrong with a job, worked out from its rows. check.h says how to add a check. */
#ifndef MPIT_DIAGNOSE_FINDINGS_H
#define MPIT_DIAGNOSE_FINDINGS_H

#include "model/report.h"

/* The parts that the checks read. */
enum {
    FINDINGS_PARTS = PART_COUNTERS | PART_VARIABLES | PART_CHANGES | PART_NOTES | PART_FABRIC |
                     PART_SITES | PART_CONTEXT | PART_HOSTS | PART_WAITS | PART_STACKS |
                     PART_DEATHS,
};

/* Replaces the job's findings (worst first), their remedies and its unchecked rows. */
void findings_add(struct report *job);

/* Whether it is of a hang or a death. */
bool finding_is_fatal(const struct finding *finding);
/* Whether its fix is a launch line, rather than a sentence. */
bool finding_has_line(const struct report *job, const struct finding *finding);

/* Whether it is about how the job was set up, and not about lost time. */
bool finding_is_of_launch(const struct finding *finding);

/* With T the elapsed time and u a rank's time outside MPI. All are NAN if no time is known. */
struct efficiency {
    double parallel;      /* the product of the next two */
    double load_balance;  /* mean(u) / max(u) */
    double communication; /* max(u) / T */
    double seconds;       /* T */
};

struct efficiency efficiency_of(const struct report *job);

#endif
