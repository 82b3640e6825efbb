/* Why a job did not end well, from its `deaths`. */
#ifndef MPIT_DIAGNOSE_DEATHS_H
#define MPIT_DIAGNOSE_DEATHS_H

#include "model/report.h"
#include "util/text.h"

/* Sets the job row's ending, signal, exit status and first rank from its deaths. */
void deaths_sum_up(struct report *job);

/* These need only the job's row. The first gives "rank 1 crashed with SIGSEGV" or "killed by
 * SIGTERM", and the second "crash (SIGSEGV)", for a list. Both are empty if nothing went wrong. */
struct phrase ending_phrase(const struct job *job);
struct phrase ending_label(const struct job *job);

#endif
