#include "daemon/node.h"

#include "daemon/tree.h"
#include "daemon/writes.h"
#include "util/base.h"

#define GREETING_INTERVAL (CENSUS_INTERVAL / 2)
#define REDIAL_AFTER (4 * CENSUS_INTERVAL)
#define ORPHANED_AFTER (5 * CENSUS_INTERVAL / 2)
#define REPLAY_PATIENCE (15 * NS_PER_S)
#define LEAST_LINGER (3 * NS_PER_S / 2) /* after the ranks' end, for a head that is only slow */

struct node {
    struct tree tree;
    struct buffer unanswered; /* the newest question, with what it encloses */
    int64_t newest, heard, dialled, greeted;
    struct census told;
    bool ended;
};

static bool take_question(void *context, const struct letter *letter)
{
    struct node *node = context;
    struct question question;
    if (letter->sender != FROM_ABOVE || letter->bytes.size < sizeof question)
        return false;
    memcpy(&question, letter->bytes.data, sizeof question);
    node->heard = clock_ns();
    if (question.serial > node->newest) {
        node->newest = question.serial;
        node->unanswered.size = 0;
        buffer_add(&node->unanswered, letter->bytes.data, letter->bytes.size);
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
    node->told = answer->head.census;
}

static void answer_question(struct node *node)
{
    struct buffer letter = node->unanswered;
    struct question question;
    struct report rows = {0};
    struct answer answer = {.rows = &rows};
    node->unanswered = (struct buffer){0};
    memcpy(&question, letter.data, sizeof question);
    tree_ask(
        &node->tree, &question,
        &(struct buffer){letter.data + sizeof question, letter.size - sizeof question, 0, false},
        &answer);
    send_up(node, &answer, &question);
    node->ended = question.kind == ASK_END;
    report_free(&rows);
    buffer_free(&answer.standings);
    buffer_free(&letter);
}

/* A fresh connection gets through sooner than one that TCP has backed off. */
static void keep_in_touch(struct node *node, const struct census *census, int64_t now)
{
    bool news = census->died != node->told.died || !census->running != !node->told.running;
    if (!node->dialled || now - GREATER(node->heard, node->dialled) > REDIAL_AFTER) {
        node->tree.ops->dial(node->tree.overlay, &node->tree.host->wiring.parent);
        node->dialled = now;
        news = true;
    }
    bool unasked = now - node->heard > CENSUS_INTERVAL + GREETING_INTERVAL;
    if (news || (unasked && now - node->greeted > GREETING_INTERVAL)) {
        send_up(node, &(struct answer){.head.census = *census}, &(struct question){0});
        node->greeted = now;
    }
}

void node_run(struct host *host)
{
    static struct node node;
    tree_init(&node.tree, host);
    node.tree.on_letter = take_question;
    node.tree.context = &node;
    card_drop_own_addresses(&host->wiring.parent);
    writes_resume(host, NULL);
    int64_t busy = clock_ns();
    for (bool up = tree_connect(&node.tree, NULL, NULL) == 0; up && !host_must_stop();) {
        int64_t next_sample = host_tick(host), now = clock_ns();
        struct census census = tree_census(&node.tree);
        bool orphaned = now - node.heard > ORPHANED_AFTER;
        busy = census.running ? now : busy;
        if (!census.running && (node.ended || (orphaned && now - busy > LEAST_LINGER)))
            break;
        if (now - node.heard < GREETING_INTERVAL)
            tree_reassure(&node.tree);
        if (node.heard && now - node.heard > REPLAY_PATIENCE)
            survey_release(host, 0); /* a replay goes on without its changes */
        keep_in_touch(&node, &census, now);
        struct pollfd room[OVERLAY_DESCRIPTORS];
        if (!node.unanswered.size)
            tree_wait(&node.tree, room, 0, next_sample);
        if (node.unanswered.size)
            answer_question(&node);
    }
    host->roll->logged = true;
    tree_close(&node.tree);
}
