#include "daemon/tree.h"

#include <math.h>

#include "daemon/answer.h"
#include "daemon/merge.h"
#include "daemon/sites-merge.h"
#include "daemon/wake.h"
#include "model/pack.h"
#include "net/control.h"
#include "util/base.h"

#define RESEND_INTERVAL (NS_PER_S / 2)
#define LONGEST_SILENCE (5 * RANK_COUNTS_INTERVAL / 4)

struct asking {
    const struct question *question;
    struct buffer packed;
    struct answer *answer;
};

/* NOLINTBEGIN(bugprone-macro-parentheses): `each` is a name */
#define FOR_EACH_BRANCH(each, tree)                                                                \
    for (__typeof__(&*(tree)->branches) each = (tree)->branches;                                   \
         each < (tree)->branches + (tree)->count; each++)
/* NOLINTEND(bugprone-macro-parentheses) */

void tree_init(struct tree *tree, struct host *host)
{
    *tree = (struct tree){.host = host};
    wake_open(host);
}

int tree_connect(struct tree *tree, const char *commands_key, struct mpit_error *err)
{
    const struct host *host = tree->host;
    struct overlay_peer peers[FAN_OUT + 1] = {0};
    size_t count = (size_t)node_children(host->tree_place.node, host->tree_place.nodes);
    for (size_t i = 0; i <= count; i++) {
        const char *key = i < count ? host->tree_place.children[i].key : text_or(commands_key, "");
        memcpy(peers[i].key, key, strnlen(key, KEY_ROOM - 1));
        peers[i].limit = i < count ? REPLY_LIMIT : REQUEST_LIMIT;
    }
    if (!(tree->ops = overlay_load(err)))
        return -1;
    tree->overlay = tree->ops->open(&host->keys);
    if (!tree->overlay || (host->tree_place.own.port &&
                           !tree->ops->listen(tree->overlay, host->port, peers, count + 1))) {
        tree_close(tree);
        return FAIL(err, "ZeroMQ would not start");
    }
    tree->count = count;
    for (size_t i = 0; i < count; i++)
        tree->branches[i].state = *peers[i].key ? BRANCH_IDLE : BRANCH_SILENT;
    return 0;
}

void tree_close(struct tree *tree)
{
    if (tree->overlay)
        tree->ops->close(tree->overlay);
    tree->overlay = NULL;
    host_map_free(&tree->host_map);
    FOR_EACH_BRANCH(branch, tree)
    {
        for (size_t bit = 0; bit < PART_BITS; bit++)
            buffer_free(&branch->kept[bit]);
    }
}

static void send_down(struct tree *tree, struct branch *branch, const void *data, size_t size)
{
    tree->ops->send(tree->overlay, &branch->connection, data, size);
    branch->told = clock_ns();
}

static void tell(struct tree *tree, struct branch *branch)
{
    const struct buffer *packed = &tree->asking->packed;
    if (!branch->connection.size || packed->failed)
        return;
    send_down(tree, branch, packed->data, packed->size);
    branch->state = BRANCH_AWAITED;
}

static void keep(struct branch *branch, const struct reply *reply, unsigned parts)
{
    for (size_t bit = 0; bit < PART_BITS; bit++) {
        if (!(parts >> bit & 1))
            continue;
        branch->kept[bit].size = 0;
        buffer_add(&branch->kept[bit], reply->sections[bit].data, reply->sections[bit].size);
    }
}

/* A branch may dial several of our addresses, and keeps one connection, so only its first greeting
 * of each dial, or an answer, shows which. */
static bool hear(struct tree *tree, struct branch *branch, const struct message *message)
{
    struct reply reply;
    if (!reply_open(&reply, &message->bytes))
        return false;
    if (reply.head.dial < branch->dial)
        return true;
    bool redialled = reply.head.dial != branch->dial;
    if (reply.head.serial || redialled)
        branch->connection = message->connection;
    branch->dial = reply.head.dial;
    branch->rank_counts = reply.head.rank_counts;
    if (branch->state == BRANCH_SILENT) {
        branch->state = BRANCH_IDLE;
    } else if (branch->state == BRANCH_UNTOLD || (branch->state == BRANCH_AWAITED && redialled)) {
        tell(tree, branch);
    } else if (branch->state == BRANCH_AWAITED && reply.head.serial == tree->serial) {
        branch->state = BRANCH_IDLE;
        if (tree->asking->question->kind == ASK_ROWS)
            keep(branch, &reply, tree->asking->question->parts & ~(unsigned)PART_WAITS);
        return answer_add(tree->asking->answer, &reply);
    }
    return true;
}

static bool take_messages(struct tree *tree)
{
    enum { MOST_AT_ONCE = 4 * FAN_OUT };
    size_t taken = 0;
    for (struct message message;
         tree->overlay && taken < MOST_AT_ONCE && tree->ops->receive(tree->overlay, &message);
         taken++) {
        bool from_below = message.sender >= 0 && (size_t)message.sender < tree->count;
        tree->dropped += from_below ? !hear(tree, &tree->branches[message.sender], &message)
                                    : !tree->on_message(tree->context, &message);
        buffer_free(&message.bytes);
    }
    return taken;
}

void tree_wait(struct tree *tree, struct pollfd *others, size_t count, int64_t deadline)
{
    struct pollfd polled[count + 1 + OVERLAY_DESCRIPTORS];
    for (size_t i = 0; i < count; i++)
        polled[i] = others[i];
    polled[count] = (struct pollfd){wake_descriptor(), POLLIN, 0};
    overlay_wait(tree->overlay, polled, count + 1, take_messages(tree) ? 0 : deadline);
    for (size_t i = 0; i < count; i++)
        others[i] = polled[i];
    if (polled[count].revents) {
        wake_clear();
        host_alert(tree->host);
    }
    take_messages(tree);
}

static void prod(struct tree *tree, struct branch *branch, const struct question *asked)
{
    struct question rank_counts = {asked->serial, asked->timeout, .kind = ASK_RANK_COUNTS};
    if (branch->connection.size && clock_ns() - branch->told >= RESEND_INTERVAL)
        send_down(tree, branch, &rank_counts, sizeof rank_counts);
}

void tree_keep_alive(struct tree *tree)
{
    FOR_EACH_BRANCH(branch, tree)
    {
        if (branch->connection.size && clock_ns() - branch->told > LONGEST_SILENCE)
            send_down(tree, branch, &(struct question){0}, sizeof(struct question));
    }
}

/* Its counts were true once; what its ranks are doing now, nobody knows. */
static void stand_in(const struct branch *branch, unsigned parts, struct report *rows)
{
    size_t ranks = rows->ranks.count, comms = rows->comms.count;
    for (size_t bit = 0; bit < PART_BITS; bit++) {
        if (parts >> bit & 1)
            unpack_report(rows, branch->kept[bit].data, branch->kept[bit].size, NULL);
    }
    for (; ranks < rows->ranks.count; ranks++) {
        struct rank *rank = &rows->ranks.rows[ranks];
        if (rank->state != RANK_RUNNING)
            continue;
        rank->state = RANK_STALE;
        rank->call = rank->comm = NULL;
        rank->peer = rank->tag = UNKNOWN;
        rank->call_seconds = NAN;
    }
    for (; comms < rows->comms.count; comms++) {
        rows->comms.rows[comms].collectives = UNKNOWN;
        rows->comms.rows[comms].behind = NULL;
    }
}

static bool is_awaiting(const struct tree *tree)
{
    FOR_EACH_BRANCH(branch, tree)
    {
        if (branch->state == BRANCH_UNTOLD || branch->state == BRANCH_AWAITED)
            return true;
    }
    return false;
}

static void ask_branches(struct tree *tree, const struct question *question,
                         const struct buffer *enclosed, struct answer *answer)
{
    struct asking asking = {question, .answer = answer};
    struct question passed_on = *question;
    passed_on.timeout = question->timeout * 2 / 3;
    buffer_add(&asking.packed, &passed_on, sizeof passed_on);
    buffer_add(&asking.packed, buffer_text(enclosed), enclosed->size);
    tree->asking = &asking;

    bool asked[FAN_OUT] = {0};
    int64_t deadline = clock_ns() + question->timeout;
    FOR_EACH_BRANCH(branch, tree)
    {
        if (branch->state == BRANCH_SILENT) {
            prod(tree, branch, &passed_on);
            continue;
        }
        asked[branch - tree->branches] = true;
        branch->state = BRANCH_UNTOLD;
        tell(tree, branch);
    }
    while (is_awaiting(tree) && clock_ns() < deadline) {
        int64_t next_look = host_tick(tree->host);
        tree_keep_alive(tree);
        tree_wait(tree, NULL, 0, LESSER(next_look, deadline));
    }
    FOR_EACH_BRANCH(branch, tree)
    {
        if (branch->state != BRANCH_IDLE)
            branch->state = BRANCH_SILENT;
        if (branch->state == BRANCH_IDLE && asked[branch - tree->branches])
            continue;
        answer->head.has_gaps = true;
        if (question->kind == ASK_ROWS)
            stand_in(branch, question->parts, answer->rows);
    }
    tree->asking = NULL;
    buffer_free(&asking.packed);
}

static void bound_tables(const struct tree *tree, unsigned parts, const struct buffer *host_map,
                         struct answer *answer)
{
    const struct tree_place *place = &tree->host->tree_place;
    if (parts & PART_SITES)
        sites_merge(answer->rows, MOST_ADDRESSES_SENT);
    if (parts & PART_PEERS)
        peers_merge(answer->rows, host_map,
                    place->node ? (double)answer->head.rank_counts.hosts / place->nodes : 1);
}

void tree_ask(struct tree *tree, const struct question *question, const struct buffer *enclosed,
              struct answer *answer)
{
    tree->serial = question->serial;
    answer_here(tree->host, question, enclosed, answer);
    if (tree->count) {
        ask_branches(tree, question, enclosed, answer);
        merge_progress(&answer->progress_list);
        if (answer->rows)
            merge_rows(answer->rows);
    }
    answer->head.rank_counts = tree_rank_counts(tree);
    if (question->kind == ASK_ROWS && answer->rows)
        bound_tables(tree, question->parts, enclosed, answer);
}

struct rank_counts tree_rank_counts(const struct tree *tree)
{
    struct rank_counts all = rank_counts_here(tree->host);
    all.dropped = tree->dropped + (tree->overlay ? tree->ops->dropped(tree->overlay) : 0);
    FOR_EACH_BRANCH(branch, tree)
    {
        const struct rank_counts *theirs = &branch->rank_counts;
        all.hosts += branch->state == BRANCH_SILENT ? 0 : theirs->hosts;
        all.running += branch->state == BRANCH_SILENT ? 0 : theirs->running;
        if (branch->state != BRANCH_SILENT)
            idle_counts_add(&all.idle, &theirs->idle);
        all.died += theirs->died;
        all.alive += branch->state == BRANCH_SILENT ? 0 : theirs->alive;
        all.taking_stacks += branch->state == BRANCH_SILENT ? 0 : theirs->taking_stacks;
        all.failed += theirs->failed;
        all.threaded += theirs->threaded;
        all.sigterms += theirs->sigterms;
        all.writes += theirs->writes;
        all.missed_writes += theirs->missed_writes;
        all.dropped += theirs->dropped;
        for (size_t i = 0; i < COUNT_OF(all.missed_change); i++)
            all.missed_change[i] = GREATER(all.missed_change[i], theirs->missed_change[i]);
    }
    return all;
}
