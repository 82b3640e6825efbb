/* One host's part in a question from the head. */
#ifndef MPIT_DAEMON_ANSWER_H
#define MPIT_DAEMON_ANSWER_H

#include "daemon/question.h"

/* Tables that have many rows for each rank are kept only for the first hosts: about this many
 * ranks. */
enum { DETAILED_RANKS = 8192 };

/* Does what is asked, and adds to the answer all but the rank counts. */
void answer_here(struct host *host, const struct question *question, const struct buffer *enclosed,
                 struct answer *answer);
struct rank_counts rank_counts_here(const struct host *host);

#endif
