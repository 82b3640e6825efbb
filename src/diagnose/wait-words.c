#include "diagnose/wait-words.h"

#include <inttypes.h>
#include <math.h>

#include "diagnose/check.h"
#include "diagnose/stacks.h"
#include "model/comms.h"
#include "model/sites.h"
#include "util/base.h"

enum { MOST_REQUESTS = 3, MOST_GROUPS = 64, MOST_GROUPS_TOLD = 3 };

void wait_site_describe(struct buffer *out, const struct report *job, int64_t site)
{
    FOR_EACH (row, job->wait_sites) {
        if (row->id != site || !row->object)
            continue;
        struct site place = {
            .file = row->file, .line = row->line, .object = row->object, .offset = row->offset};
        buffer_printf(out, " at %s", site_place(&place).s);
        if (!row->file && row->symbol)
            buffer_printf(out, " in %s()", symbol_short(row->symbol).s);
        return;
    }
}

static void describe_peer(struct buffer *out, const struct wait_graph *graph,
                          const struct wait *wait)
{
    int64_t peer = wait_link(graph, wait)->peer;
    buffer_printf(out, " %s ", wait_sends(wait->kind) ? "to" : "from");
    if (wait->peer == -1)
        buffer_printf(out, "any rank (");
    else if (peer == wait->peer)
        buffer_printf(out, "rank %" PRId64 " (", peer);
    else if (peer >= 0)
        buffer_printf(out, "rank %" PRId64 " (peer %s, ", peer, text_number(wait->peer).s);
    else
        buffer_printf(out, "peer %s (", text_number(wait->peer).s);
    if (wait->tag >= 0)
        buffer_printf(out, "tag %" PRId64, wait->tag);
    else
        buffer_printf(out, "any tag");
    if (wait->bytes >= 0)
        buffer_printf(out, ", %s", text_bytes((double)wait->bytes).s);
    buffer_printf(out, ")");
}

void wait_operation_describe(struct buffer *out, const struct wait_graph *graph,
                             const struct wait *wait)
{
    buffer_printf(out, "%s", text_or(wait->operation, "a request that mpit did not see posted"));
    if (wait_sends(wait->kind) || wait_receives(wait->kind))
        describe_peer(out, graph, wait);
    else if (wait->number > 0)
        buffer_printf(out, " number %" PRId64, wait->number);
    if (wait->comm)
        buffer_printf(out, " on %s", comm_label(graph->job, wait->comm));
}

static void describe_request(struct buffer *out, const struct wait_graph *graph,
                             const struct wait *wait)
{
    wait_operation_describe(out, graph, wait);
    if (wait->posted != UNKNOWN) {
        buffer_printf(out, ", posted");
        wait_site_describe(out, graph->job, wait->posted);
    }
}

/* A small transfer whose other half is known is over, unless there is nothing else. */
static bool is_worth_telling(const struct wait_graph *graph, const struct wait *wait)
{
    const struct wait_link *link = wait_link(graph, wait);
    return wait_is_waiting(wait->kind) && (!link->matched || link->under_way);
}

static void describe_waiting(struct buffer *out, const struct wait_graph *graph,
                             const struct waiter *waiter)
{
    const struct wait *first = waiter->likeliest;
    bool is_own = same(first->call, first->operation);
    buffer_printf(out, " %s %s ", now_or_then(graph->job, "has been", "was"),
                  first->polling ? "polling with" : "in");
    if (is_own)
        wait_operation_describe(out, graph, first);
    else
        buffer_printf(out, "%s", text_or(first->call, "MPI"));
    wait_site_describe(out, graph->job, first->site);
    buffer_printf(out, " for %s", text_duration(first->seconds).s);
    if (!is_own) {
        buffer_printf(out, ", waiting for ");
        describe_request(out, graph, first);
    }
    size_t told = 1;
    FOR_EACH (wait, *waiter) {
        if (wait == first || !is_worth_telling(graph, wait) || told++ >= MOST_REQUESTS)
            continue;
        buffer_printf(out, told == 2 ? "; also open: " : "; ");
        describe_request(out, graph, wait);
    }
    if (told > MOST_REQUESTS)
        buffer_printf(out, "; and %zu more", told - MOST_REQUESTS);
}

static void describe_outside(struct buffer *out, const struct report *job, const struct wait *wait)
{
    struct buffer stack = {0};
    if (wait->kind == WAIT_OUTSIDE && wait->site == UNKNOWN && isnan(wait->seconds)) {
        buffer_printf(out, " %s not called MPI_Init, or %s without the shim",
                      now_or_then(job, "has", "had"), now_or_then(job, "runs", "ran"));
        return;
    }
    if (same(wait->doubt, DOUBT_STOPPED))
        buffer_printf(out, " %s in its own code", now_or_then(job, "is", "was"));
    else if (wait->kind == WAIT_OUTSIDE)
        buffer_printf(out, " %s running its own code for %s", now_or_then(job, "has been", "was"),
                      text_duration(wait->seconds).s);
    else
        buffer_printf(out, " %s still making MPI calls", now_or_then(job, "is", "was"));
    if (wait->kind == WAIT_OUTSIDE && stack_describe(&stack, job, wait->rank)) {
        buffer_printf(out, ": %s", buffer_text(&stack));
    } else if (wait->site != UNKNOWN) {
        buffer_printf(out, "; its last MPI call was");
        wait_site_describe(out, job, wait->site);
    }
    buffer_free(&stack);
}

void wait_describe_rank(struct buffer *out, const struct wait_graph *graph, int64_t rank)
{
    const struct report *job = graph->job;
    const struct waiter *waiter = &graph->rows[rank];
    const struct rank *row = (size_t)rank < job->ranks.count ? &job->ranks.rows[rank] : NULL;
    buffer_printf(out, "%sRank %" PRId64, out->size ? "\n" : "", rank);
    if (row && row->rank == rank && row->host &&
        !same(job->ranks.rows->host, job->ranks.rows[job->ranks.count - 1].host))
        buffer_printf(out, " (%s)", row->host);
    if (!waiter->rows)
        buffer_printf(out, " %s not seen", now_or_then(job, "is", "was"));
    else if (waiter_waits(waiter))
        describe_waiting(out, graph, waiter);
    else if (waiter->rows->kind == WAIT_FINISHED || waiter->rows->kind == WAIT_DIED)
        buffer_printf(out, " %s %s", now_or_then(job, "has", "had"),
                      waiter->rows->kind == WAIT_DIED ? "died" : "returned from MPI_Finalize");
    else
        describe_outside(out, job, waiter->rows);
    buffer_printf(out, ".");
}

struct group {
    const struct wait *like;
    struct rank_list ranks;
    double shortest;
};

static int largest_first(const void *a, const void *b)
{
    const struct group *first = a, *second = b;
    size_t one = rank_list_count(&first->ranks), other = rank_list_count(&second->ranks);
    return one != other ? (one < other) - (one > other)
                        : (first->like > second->like) - (first->like < second->like);
}

static void describe_group(struct buffer *out, const struct wait_graph *graph, struct group *group)
{
    const struct wait *like = group->like;
    struct report text = {0};
    if (rank_list_count(&group->ranks) == 1) {
        wait_describe_rank(out, graph, like->rank);
        return;
    }
    buffer_printf(out, "%s%s %s %s ", out->size ? "\n" : "",
                  ranks_subject(rank_list_take(&text, &group->ranks)).s,
                  now_or_then(graph->job, "have been", "were"),
                  like->polling ? "polling with" : "in");
    if (like->kind == WAIT_COLLECTIVE && same(like->call, like->operation))
        wait_operation_describe(out, graph, like);
    else
        buffer_printf(out, "%s", text_or(like->call, "MPI"));
    wait_site_describe(out, graph->job, like->site);
    buffer_printf(out, " for %s", text_duration(group->shortest).s);
    if (like->kind == WAIT_COLLECTIVE && !same(like->call, like->operation)) {
        buffer_printf(out, ", waiting for ");
        describe_request(out, graph, like);
    }
    buffer_printf(out, ".");
    report_free(&text);
}

static bool is_like(const struct wait *a, const struct wait *b)
{
    return a->site == b->site && a->number == b->number && same(a->call, b->call) &&
           (a->kind != WAIT_COLLECTIVE || same(a->comm, b->comm));
}

void wait_describe_others(struct buffer *out, const struct wait_graph *graph, const bool *told)
{
    struct group groups[MOST_GROUPS];
    size_t count = 0, left = 0;
    FOR_EACH (waiter, *graph) {
        const struct wait *wait = waiter->likeliest;
        if (!waiter_waits(waiter) || told[waiter - graph->rows])
            continue;
        size_t place = 0;
        while (place < count && !is_like(wait, groups[place].like))
            place++;
        left++;
        if (place == MOST_GROUPS)
            continue;
        if (place == count)
            groups[count++] = (struct group){.like = wait, .shortest = wait->seconds};
        groups[place].shortest = fmin(groups[place].shortest, wait->seconds);
        rank_list_add(&groups[place].ranks, wait->rank);
    }
    qsort(groups, count, sizeof *groups, largest_first);
    for (size_t i = 0; i < count; i++) {
        if (i < MOST_GROUPS_TOLD) {
            left -= rank_list_count(&groups[i].ranks);
            describe_group(out, graph, &groups[i]);
        }
        buffer_free(&groups[i].ranks.numbers);
    }
    if (left)
        buffer_printf(out, "\n%zu more %s elsewhere.", left,
                      now_or_then(graph->job, left == 1 ? "waits" : "wait", "waited"));
}
