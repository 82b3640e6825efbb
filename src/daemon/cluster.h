/* The whole job, as the head sees it through the tree. */
#ifndef MPIT_DAEMON_CLUSTER_H
#define MPIT_DAEMON_CLUSTER_H

#include "daemon/tree.h"
#include "util/base.h"

#define SILENT_HOSTS "some of the job's hosts are not answering"

/* Numbers and times the question. Both pointers may be NULL, and the caller frees the progresses.
 */
struct answer cluster_ask(struct tree *tree, struct question question,
                          const struct buffer *enclosed, struct report *rows);
/* Call often: it keeps the rank counts fresh, and tells the hosts that the head is alive. */
void cluster_update(struct tree *tree);

/* Adds the rows of these parts that come from the ranks. Someone is looking if `watched`. */
void cluster_report(struct tree *tree, struct report *report, unsigned parts, bool watched);
void cluster_report_comms(struct tree *tree, struct report *report);
/* The caller frees the rows. */
struct progress_list cluster_progress(struct tree *tree);

/* The job's size, as far as it is watched. */
int64_t cluster_ranks(const struct tree *tree);
int64_t cluster_silent_hosts(const struct tree *tree);
/* Whether all ranks that can be heard of are past their last MPI call. */
bool cluster_is_over(const struct tree *tree);
enum job_state cluster_state(const struct tree *tree);

#endif
