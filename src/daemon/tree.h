/* This daemon's place among the job's. A question goes down to every host below, and the answers
 * come back as one. A job on one host is a tree with no branches, and never loads the overlay.
 *
 * A branch that does not answer in time is silent: it is not waited for again until it speaks, and
 * its last rows stand in for it, with its ranks marked stale. */
#ifndef MPIT_DAEMON_TREE_H
#define MPIT_DAEMON_TREE_H

#include "daemon/peers-merge.h"
#include "daemon/question.h"
#include "net/overlay.h"

#define RANK_COUNTS_INTERVAL NS_PER_S /* the longest that an idle head goes without a question */

struct branch {
    enum { BRANCH_IDLE, BRANCH_UNTOLD, BRANCH_AWAITED, BRANCH_SILENT } state;
    struct connection connection;
    int64_t dial, told;
    struct rank_counts rank_counts;
    struct buffer kept[PART_BITS];
};

struct tree {
    struct host *host;
    const struct overlay_ops *ops;
    struct overlay *overlay;
    struct branch branches[FAN_OUT];
    size_t count;
    int64_t serial;  /* of the last question, from the head's clock */
    int64_t dropped; /* malformed messages */
    /* Gets each message from above, or from a command, and says whether it was well formed. It is
     * also called in the middle of tree_ask(), so it may only take note. */
    bool (*on_message)(void *context, const struct message *message);
    void *context;
    struct asking *asking;
    struct host_map host_map; /* only at the head */
};

void tree_init(struct tree *tree, struct host *host);
/* After host_join_network(): lets in the branches, and commands that have this key, if any. */
int tree_connect(struct tree *tree, const char *commands_key, struct mpit_error *err);
void tree_close(struct tree *tree);

/* Answers for this host and those below, and goes on looking at the ranks while it waits for them.
 */
void tree_ask(struct tree *tree, const struct question *question, const struct buffer *enclosed,
              struct answer *answer);
/* Tells the branches that have heard nothing lately that the head is only busy. */
void tree_keep_alive(struct tree *tree);
/* From what was last heard. */
struct rank_counts tree_rank_counts(const struct tree *tree);
/* Waits for these descriptors, for messages, which it takes in, and for what wake.h names. */
void tree_wait(struct tree *tree, struct pollfd *others, size_t count, int64_t deadline);

#endif
