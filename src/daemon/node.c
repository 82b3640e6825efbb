#include "daemon/node.h"

#include "daemon/tree.h"
#include "daemon/writes.h"
#include "util/base.h"

#define GREETING_INTERVAL (RANK_COUNTS_INTERVAL / 2)
#define REDIAL_AFTER (4 * RANK_COUNTS_INTERVAL)
#define ORPHANED_AFTER (5 * RANK_COUNTS_INTERVAL / 2)
#define REPLAY_TIMEOUT (15 * NS_PER_S)
#define LEAST_LINGER (3 * NS_PER_S / 2) /* after the ranks' end, for a head that is only slow */

struct node {
    struct tree tree;
    struct buffer unanswered; /* the newest question, with what it encloses */
    int64_t newest, heard, dialled, greeted;
    struct rank_counts told;
    bool ended;
};

static bool take_question(void *context, const struct message *message)
{
    struct node *node = context;
    struct question question;
    if (message->sender != FROM_ABOVE || message->bytes.size < sizeof question)
        return false;
    memcpy(&question, message->bytes.data, sizeof question);
    node->heard = clock_ns();
    if (question.serial > node->newest) {
        node->newest = question.serial;
        node->unanswered.size = 0;
        buffer_add(&node->unanswered, message->bytes.data, message->bytes.size);
    }
    return true;
}

static void send_up(struct node *node, struct answer *answer, const struct question *question)
{
    struct buffer packed = {0};
    answer->head.serial = question->serial;
    answer->head.dial = node->dialled;
    answer_pack(&packed, answer, question);
    if (!packed.failed)
        node->tree.ops->send(node->tree.overlay, NULL, packed.data, packed.size);
    buffer_free(&packed);
    node->told = answer->head.rank_counts;
}

static void answer_question(struct node *node)
{
    struct buffer message = node->unanswered;
    struct question question;
    struct report rows = {0};
    struct answer answer = {.rows = &rows};
    node->unanswered = (struct buffer){0};
    memcpy(&question, message.data, sizeof question);
    tree_ask(
        &node->tree, &question,
        &(struct buffer){message.data + sizeof question, message.size - sizeof question, 0, false},
        &answer);
    send_up(node, &answer, &question);
    node->ended = question.kind == ASK_END;
    report_free(&rows);
    buffer_free(&answer.progress_list);
    buffer_free(&message);
}

/* A fresh connection gets through sooner than one that TCP has backed off. */
static void keep_in_touch(struct node *node, const struct rank_counts *rank_counts, int64_t now)
{
    bool news =
        rank_counts->died != node->told.died || !rank_counts->running != !node->told.running ||
        rank_counts->failed != node->told.failed || !rank_counts->alive != !node->told.alive ||
        rank_counts->sigterms != node->told.sigterms;
    if (!node->dialled || now - GREATER(node->heard, node->dialled) > REDIAL_AFTER) {
        node->tree.ops->dial(node->tree.overlay, &node->tree.host->tree_place.parent);
        node->dialled = now;
        news = true;
    }
    bool unasked = now - node->heard > RANK_COUNTS_INTERVAL + GREETING_INTERVAL;
    if (news || (unasked && now - node->greeted > GREETING_INTERVAL)) {
        send_up(node, &(struct answer){.head.rank_counts = *rank_counts}, &(struct question){0});
        node->greeted = now;
    }
}

void node_run(struct host *host)
{
    static struct node node;
    tree_init(&node.tree, host);
    node.tree.on_message = take_question;
    node.tree.context = &node;
    endpoint_drop_own_addresses(&host->tree_place.parent);
    writes_resume(host, NULL);
    int64_t busy = clock_ns();
    for (bool up = tree_connect(&node.tree, NULL, NULL) == 0; up && !host_must_stop();) {
        int64_t next_look = host_tick(host), now = clock_ns();
        struct rank_counts rank_counts = tree_rank_counts(&node.tree);
        bool orphaned = now - node.heard > ORPHANED_AFTER;
        busy = rank_counts.running ? now : busy;
        if (!rank_counts.running && (node.ended || (orphaned && now - busy > LEAST_LINGER)))
            break;
        if (now - node.heard < GREETING_INTERVAL)
            tree_keep_alive(&node.tree);
        if (node.heard && now - node.heard > REPLAY_TIMEOUT)
            comm_views_release(host, 0); /* a replay goes on without its changes */
        keep_in_touch(&node, &rank_counts, now);
        if (!node.unanswered.size)
            tree_wait(&node.tree, NULL, 0, next_look);
        if (node.unanswered.size)
            answer_question(&node);
    }
    host->handshake->logged = true;
    tree_close(&node.tree);
}
