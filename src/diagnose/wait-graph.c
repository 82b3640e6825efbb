/* Which of a rank's requests are complete is not known, so it counts as free to go on if any rank
 * that it may be waiting for is. A collective would need an edge to each member that is behind.
 * Each member instead has a node that stands for itself and for those before it. */
#include "diagnose/wait-graph.h"

#include "util/base.h"
#include "util/buffer.h"

enum { MOST_RANKS = 1 << 22, MOST_MEMBERS = 1 << 22, MOST_ROWS_OF_RANK = 256 };

#define ORDER_OF(a, b) (((a) > (b)) - ((a) < (b)))

struct edge {
    size_t from, to; /* `from` waits for `to` */
};

struct builder {
    struct wait_graph *graph;
    struct graph_member *by_place;
    struct buffer edges;
    size_t everyone, nobody; /* nodes: all ranks that have yet to finalize; an unknown rank */
    int64_t unfinalized;     /* one of the first */
};

static uint64_t key_of(const char *comm)
{
    return hash_text(0, text_or(comm, ""));
}

static bool is_rank(const struct wait_graph *graph, int64_t rank)
{
    return rank >= 0 && (size_t)rank < graph->count;
}

static bool take_ranks(struct wait_graph *graph)
{
    int64_t count = graph->job->jobs.rows->ranks;
    FOR_EACH (wait, graph->job->waits)
        count = GREATER(count, LESSER(wait->rank, MOST_RANKS) + 1);
    graph->count = (size_t)LESSER(GREATER(count, 1), MOST_RANKS);
    if (!(graph->rows = calloc(graph->count, sizeof *graph->rows)))
        return false;
    FOR_EACH (wait, graph->job->waits) {
        struct waiter *waiter = is_rank(graph, wait->rank) ? &graph->rows[wait->rank] : NULL;
        if (waiter && !waiter->rows)
            waiter->rows = wait;
        if (waiter && waiter->rows + waiter->count == wait && waiter->count < MOST_ROWS_OF_RANK)
            waiter->count++;
    }
    FOR_EACH (waiter, *graph) {
        waiter->next = -1;
        graph->waiting += waiter_waits(waiter);
        graph->unknown += !waiter->rows;
    }
    return true;
}

static int by_progress(const void *a, const void *b)
{
    const struct graph_member *first = a, *second = b;
    if (first->comm != second->comm)
        return ORDER_OF(first->comm, second->comm);
    int order = ORDER_OF(first->arrival->number, second->arrival->number);
    return order ? order : ORDER_OF(first->rank, second->rank);
}

static int by_place(const void *a, const void *b)
{
    const struct graph_member *first = a, *second = b;
    return first->comm != second->comm ? ORDER_OF(first->comm, second->comm)
                                       : ORDER_OF(first->place, second->place);
}

static bool take_members(struct builder *builder)
{
    struct wait_graph *graph = builder->graph;
    struct buffer all = {0};
    size_t count = 0;
    buffer_add(&all, "", 0);
    FOR_EACH (arrival, graph->job->arrivals) {
        uint64_t comm = key_of(arrival->comm);
        if (!is_rank(graph, arrival->rank) || !is_rank(graph, arrival->place))
            continue;
        for (int64_t i = 0;
             i < arrival->count && is_rank(graph, arrival->rank + i) && count < MOST_MEMBERS;
             i++, count++)
            buffer_add(&all,
                       &(struct graph_member){comm, arrival->rank + i, arrival->place + i, arrival},
                       sizeof(struct graph_member));
    }
    graph->members.rows = (struct graph_member *)all.data;
    if (all.failed || !all.data || !(builder->by_place = malloc(all.size + 1)))
        return false;
    graph->members.count = count;
    qsort(memcpy(builder->by_place, all.data, all.size), count, sizeof *builder->by_place,
          by_place);
    qsort(all.data, count, sizeof *builder->by_place, by_progress);
    return true;
}

static size_t first_from(const struct wait_graph *graph, uint64_t comm, int64_t number,
                         int64_t rank)
{
    struct graph_member key = {comm, rank, 0, &(struct arrival){.number = number}};
    size_t low = 0;
    for (size_t high = graph->members.count; low < high;) {
        size_t middle = (low + high) / 2;
        if (by_progress(&graph->members.rows[middle], &key) < 0)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

const struct graph_member *wait_graph_before(const struct wait_graph *graph, const char *comm,
                                             int64_t number, size_t *count)
{
    size_t first = first_from(graph, key_of(comm), INT64_MIN, 0);
    *count = first_from(graph, key_of(comm), number, 0) - first;
    return graph->members.rows + first;
}

static int64_t world_peer(const struct builder *builder, const struct wait *wait)
{
    if (wait->peer == -1)
        return -1;
    if (same(wait->comm, "self"))
        return wait->rank;
    if (same(wait->comm, "world"))
        return is_rank(builder->graph, wait->peer) ? wait->peer : UNKNOWN;
    struct graph_member key = {.comm = key_of(wait->comm), .place = wait->peer_place};
    const struct graph_member *found =
        bsearch(&key, builder->by_place, builder->graph->members.count, sizeof key, by_place);
    return found ? found->rank : UNKNOWN;
}

static void match_send(struct wait_graph *graph, const struct wait *send)
{
    const struct wait *waits = graph->job->waits.rows;
    struct wait_link *link = &graph->links[send - waits];
    const struct waiter *receiver = &graph->rows[link->peer];
    FOR_EACH (receive, *receiver) {
        struct wait_link *other = &graph->links[receive - waits];
        if (!wait_receives(receive->kind) || !same(receive->comm, send->comm) ||
            (other->peer != -1 && other->peer != send->rank) ||
            (receive->tag != -1 && receive->tag != send->tag))
            continue;
        bool large = send->bytes == UNKNOWN ||
                     (double)send->bytes > SLOWEST_LINK * LESSER(send->seconds, receive->seconds);
        link->matched = other->matched = true;
        link->under_way |= large;
        other->under_way |= large;
    }
}

static void link_transfers(struct builder *builder)
{
    struct wait_graph *graph = builder->graph;
    const struct wait *waits = graph->job->waits.rows;
    FOR_EACH (wait, graph->job->waits)
        graph->links[wait - waits].peer = wait_sends(wait->kind) || wait_receives(wait->kind)
                                              ? world_peer(builder, wait)
                                              : UNKNOWN;
    FOR_EACH (wait, graph->job->waits) {
        if (wait_sends(wait->kind) && is_rank(graph, wait_link(graph, wait)->peer))
            match_send(graph, wait);
    }
}

static void add_edge(struct builder *builder, size_t from, size_t to)
{
    buffer_add(&builder->edges, &(struct edge){from, to}, sizeof(struct edge));
}

/* The members that a collective, or a receive from any of them, may be waiting for. */
static const struct graph_member *members_awaited(const struct wait_graph *graph,
                                                  const struct wait *wait, size_t *count)
{
    return wait_graph_before(graph, wait->comm,
                             wait->kind == WAIT_COLLECTIVE ? wait->number : INT64_MAX, count);
}

static bool awaits_members(const struct wait_graph *graph, const struct wait *wait)
{
    return wait->kind == WAIT_COLLECTIVE ||
           (wait->kind == WAIT_RECEIVE && wait_link(graph, wait)->peer == -1);
}

static void add_edges_of(struct builder *builder, const struct wait *wait)
{
    struct wait_graph *graph = builder->graph;
    const struct wait_link *link = wait_link(graph, wait);
    size_t from = (size_t)wait->rank, count, all;
    graph->rows[from].in_doubt |= wait->doubt || wait->polling || link->under_way;
    if (wait->kind == WAIT_INIT || wait->kind == WAIT_FINALIZE) {
        add_edge(builder, from, builder->everyone);
    } else if (awaits_members(graph, wait)) {
        const struct graph_member *first = members_awaited(graph, wait, &count);
        wait_graph_before(graph, wait->comm, INT64_MAX, &all);
        if (!all || (int64_t)all < first->arrival->size)
            add_edge(builder, from, builder->nobody);
        if (count)
            add_edge(builder, from,
                     graph->count + (size_t)(first - graph->members.rows) + count - 1);
        graph->rows[from].in_doubt |= !count;
    } else if (wait_is_waiting(wait->kind) && is_rank(graph, link->peer)) {
        add_edge(builder, from, (size_t)link->peer);
    } else if (wait_is_waiting(wait->kind)) {
        graph->rows[from].in_doubt = true;
    }
}

static void add_edges(struct builder *builder)
{
    struct wait_graph *graph = builder->graph;
    builder->everyone = graph->count + graph->members.count;
    builder->nobody = builder->everyone + 1;
    builder->unfinalized = -1;
    for (size_t i = 0; i < graph->members.count; i++) {
        const struct graph_member *member = &graph->members.rows[i];
        add_edge(builder, graph->count + i, (size_t)member->rank);
        if (i && member[-1].comm == member->comm)
            add_edge(builder, graph->count + i, graph->count + i - 1);
    }
    FOR_EACH (waiter, *graph) {
        enum wait_kind kind = waiter->rows ? waiter->rows->kind : WAIT_NO_KIND;
        if (kind != WAIT_INIT && kind != WAIT_FINALIZE && kind != WAIT_FINISHED) {
            add_edge(builder, builder->everyone, (size_t)(waiter - graph->rows));
            if (builder->unfinalized < 0)
                builder->unfinalized = waiter - graph->rows;
        }
        FOR_EACH (wait, *waiter)
            add_edges_of(builder, wait);
    }
}

static int by_target(const void *a, const void *b)
{
    return ORDER_OF(((const struct edge *)a)->to, ((const struct edge *)b)->to);
}

/* Marks every node that waits, at any remove, for one that is marked. */
static bool spread(const struct builder *builder, bool *marked)
{
    size_t nodes = builder->nobody + 1, count = builder->edges.size / sizeof(struct edge), due = 0;
    const struct edge *edges = (const struct edge *)builder->edges.data;
    if (!edges)
        return true;
    size_t *first = calloc(2 * nodes, sizeof *first), *stack = first + nodes;
    if (!first)
        return false;
    for (size_t i = count; i-- > 0;)
        first[edges[i].to] = i;
    for (size_t node = 0; node < nodes; node++) {
        if (marked[node])
            stack[due++] = node;
    }
    while (due) {
        size_t node = stack[--due];
        for (size_t i = first[node]; i < count && edges[i].to == node; i++) {
            if (!marked[edges[i].from])
                stack[due++] = edges[i].from;
            marked[edges[i].from] = true;
        }
    }
    free(first);
    return true;
}

static bool find_who_may_go_on(struct builder *builder)
{
    struct wait_graph *graph = builder->graph;
    bool *free_nodes = calloc(2, builder->nobody + 1);
    if (!free_nodes || builder->edges.failed) {
        free(free_nodes);
        return false;
    }
    bool *doubts = free_nodes + builder->nobody + 1;
    if (builder->edges.data)
        qsort(builder->edges.data, builder->edges.size / sizeof(struct edge), sizeof(struct edge),
              by_target);
    free_nodes[builder->nobody] = true;
    for (size_t rank = 0; rank < graph->count; rank++) {
        free_nodes[rank] = !waiter_waits(&graph->rows[rank]);
        doubts[rank] = graph->rows[rank].in_doubt;
    }
    bool done = spread(builder, free_nodes) && spread(builder, doubts);
    for (size_t rank = 0; rank < graph->count; rank++) {
        graph->rows[rank].may_go_on = free_nodes[rank];
        graph->rows[rank].in_doubt = doubts[rank];
    }
    free(free_nodes);
    return done;
}

/* A send that nobody receives has usually completed, so it counts for less than a receive. */
static int weight_of(const struct wait_graph *graph, const struct wait *wait)
{
    if (!wait_is_waiting(wait->kind))
        return 0;
    if (wait->kind == WAIT_OTHER)
        return 1;
    return (wait_link(graph, wait)->matched ? 2 : 4) + (wait->kind != WAIT_SEND);
}

static void choose_likeliest(struct wait_graph *graph)
{
    FOR_EACH (waiter, *graph) {
        FOR_EACH (wait, *waiter) {
            if (!waiter->likeliest || weight_of(graph, wait) > weight_of(graph, waiter->likeliest))
                waiter->likeliest = wait;
        }
    }
    /* In a loop, a neighbour's message of another round looks like a match. Among equals, follow
     * the one that leads to a rank which has waited longest. */
    FOR_EACH (waiter, *graph) {
        double longest = -1;
        FOR_EACH (wait, *waiter) {
            int64_t peer = wait_link(graph, wait)->peer;
            if (weight_of(graph, wait) != weight_of(graph, waiter->likeliest) ||
                !is_rank(graph, peer) || !graph->rows[peer].rows)
                continue;
            const struct wait *theirs = graph->rows[peer].likeliest;
            double score = theirs->seconds * (weight_of(graph, theirs) >= 4 ? 2 : 1);
            if (score > longest) {
                longest = score;
                waiter->likeliest = wait;
            }
        }
    }
}

static void note_awaited(struct wait_graph *graph, int64_t rank, const struct wait *wait)
{
    const struct wait **awaited = &graph->rows[rank].awaited;
    if (!*awaited || (wait->kind == WAIT_COLLECTIVE && (*awaited)->kind != WAIT_COLLECTIVE))
        *awaited = wait;
}

/* `by` has, for each member, a wait for it and all before it. */
static void follow(const struct builder *builder, const struct wait *wait, const struct wait **by)
{
    struct wait_graph *graph = builder->graph;
    int64_t next = wait_link(graph, wait)->peer;
    if (wait->kind == WAIT_INIT || wait->kind == WAIT_FINALIZE) {
        next = builder->unfinalized;
    } else if (awaits_members(graph, wait)) {
        size_t count;
        const struct graph_member *first = members_awaited(graph, wait, &count);
        if (!count)
            return;
        const struct wait **last = &by[(size_t)(first - graph->members.rows) + count - 1];
        if (!*last || wait->kind == WAIT_COLLECTIVE)
            *last = wait;
        next = first[first->rank == wait->rank && count > 1].rank;
    } else if (is_rank(graph, next)) {
        note_awaited(graph, next, wait);
    }
    if (wait == graph->rows[wait->rank].likeliest && is_rank(graph, next))
        graph->rows[wait->rank].next = next;
}

static bool follow_all(const struct builder *builder)
{
    struct wait_graph *graph = builder->graph;
    const struct wait **by = calloc(graph->members.count + 1, sizeof(const struct wait *));
    const struct wait *ending = NULL, *wait = NULL;
    if (!by)
        return false;
    FOR_EACH (waiter, *graph) {
        FOR_EACH (each, *waiter) {
            if (wait_is_waiting(each->kind) &&
                weight_of(graph, each) == weight_of(graph, waiter->likeliest))
                follow(builder, each, by);
            if (each->kind == WAIT_INIT || each->kind == WAIT_FINALIZE)
                ending = each;
        }
    }
    for (size_t i = graph->members.count; i-- > 0;) {
        const struct graph_member *member = &graph->members.rows[i];
        if (by[i] || (wait && member[1].comm != member->comm))
            wait = by[i];
        if (wait)
            note_awaited(graph, member->rank, wait);
    }
    FOR_EACH (waiter, *graph) {
        if (!waiter->awaited && waiter->rows && !waiter_waits(waiter) &&
            waiter->rows->kind != WAIT_FINISHED)
            waiter->awaited = ending;
    }
    free((void *)by);
    return true;
}

bool wait_graph_make(struct wait_graph *graph, const struct report *job)
{
    *graph = (struct wait_graph){.job = job};
    struct builder builder = {.graph = graph};
    bool made = job->waits.count && take_ranks(graph) && take_members(&builder) &&
                (graph->links = calloc(job->waits.count, sizeof *graph->links));
    if (made) {
        link_transfers(&builder);
        add_edges(&builder);
        choose_likeliest(graph);
        made = find_who_may_go_on(&builder) && follow_all(&builder);
    }
    free(builder.by_place);
    buffer_free(&builder.edges);
    if (!made)
        wait_graph_free(graph);
    return made;
}

void wait_graph_free(struct wait_graph *graph)
{
    free(graph->rows);
    free(graph->links);
    free(graph->members.rows);
    *graph = (struct wait_graph){0};
}
