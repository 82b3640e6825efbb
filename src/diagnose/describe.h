/* Findings in words, the same in every command. */
#ifndef MPIT_DIAGNOSE_DESCRIBE_H
#define MPIT_DIAGNOSE_DESCRIBE_H

#include "model/report.h"
#include "util/text-table.h"

/* Adds "Ranks share cores: about 47% of the run was lost". */
void finding_headline(struct buffer *out, const struct report *job, const struct finding *finding);
/* Adds "rdma-unused (the hosts have no port); imbalance, slow-host (...)". */
void unchecked_describe(struct buffer *out, const struct report *job);

/* These wrap their text to `width`, except a launch line, which must stay whole to be pasted. The
 * first lists the findings, or says that there are none. */
void findings_describe(struct text_table *table, const struct report *job, int width);
void findings_describe_unchecked(struct text_table *table, const struct report *job, int width);
/* The tree of efficiencies, if any time is known. */
void efficiency_describe(struct text_table *table, const struct report *job, int width);

#endif
