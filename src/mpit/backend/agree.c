#include "mpit/backend/agree.h"

#include <pthread.h>
#include <sched.h>

#include "mpit/backend/channel.h"
#include "mpit/backend/stage.h"

enum { LONGEST_WAIT_MS = 60000 };

/* One attempt, as one rank of a binary tree over the communicator sees it. */
struct meeting {
    struct ticket *ticket;
    struct ticket_terms terms;
    int64_t deadline;
    int parent, children[2]; /* world ranks */
    int child_count;
    enum verdict decision; /* from the parent; VERDICT_NONE until it comes */
};

static void place_in_tree(struct meeting *meeting, const struct communicator *comm)
{
    int ranks[3] = {comm->rank ? (comm->rank - 1) / 2 : 0}, in_world[3];
    for (int64_t child = 2L * comm->rank + 1; child <= 2L * comm->rank + 2 && child < comm->size;
         child++)
        ranks[++meeting->child_count] = (int)child;
    MPI_Group group;
    PMPI_Comm_group(comm->handle, &group);
    PMPI_Group_translate_ranks(group, 1 + meeting->child_count, ranks, self.world, in_world);
    PMPI_Group_free(&group);
    meeting->parent = in_world[0];
    memcpy(meeting->children, in_world + 1, (size_t)meeting->child_count * sizeof *in_world);
}

static bool still_open(const struct meeting *meeting)
{
    return meeting->ticket->decision == verdict_word(meeting->terms.attempt, VERDICT_OPEN);
}

/* Waits for this attempt's message of one kind, and drops all others but its decision: a parent
 * that has run out of time sends that to a child who is still waiting for votes. Only a decision
 * is waited for without limit, since the parent that sent the invitation is sure to send one. */
static bool await(struct meeting *meeting, unsigned kind, struct message *message)
{
    while (meeting->decision == VERDICT_NONE) {
        if (channel_receive(message)) {
            if (memcmp(&message->terms, &meeting->terms, sizeof meeting->terms) != 0)
                continue;
            if (message->kind == MESSAGE_DECISION)
                meeting->decision = message->verdict;
            if (message->kind == kind)
                return true;
        } else if (kind != MESSAGE_DECISION &&
                   (clock_ns() > meeting->deadline || !still_open(meeting))) {
            return false;
        } else {
            sched_yield();
        }
    }
    return false;
}

static void tell_children(const struct meeting *meeting, unsigned kind, enum verdict verdict)
{
    for (int i = 0; i < meeting->child_count; i++)
        channel_send(meeting->children[i], &(struct message){kind, verdict, 0, meeting->terms});
}

static struct vote with_childrens_votes(struct meeting *meeting, struct vote vote)
{
    for (int i = 0; i < meeting->child_count; i++) {
        struct message theirs;
        if (!await(meeting, MESSAGE_VOTE, &theirs))
            return (struct vote){GREATER(vote.verdict, VERDICT_LATE), 0};
        vote.verdict = GREATER(vote.verdict, theirs.verdict);
        vote.balance += theirs.balance;
    }
    return vote;
}

static enum verdict decide(const struct meeting *meeting, struct vote all)
{
    enum verdict verdict = all.verdict;
    if (verdict == VERDICT_COMMITTED && all.balance)
        verdict = VERDICT_UNEVEN;
    if (verdict == VERDICT_COMMITTED && clock_ns() > self.page->order.expires)
        verdict = VERDICT_CANCELLED;
    uint64_t open = verdict_word(meeting->terms.attempt, VERDICT_OPEN);
    bool first = atomic_compare_exchange_strong(&meeting->ticket->decision, &open,
                                                verdict_word(meeting->terms.attempt, verdict));
    return first ? verdict : VERDICT_CANCELLED;
}

static enum verdict meet(struct meeting *meeting, struct communicator *comm)
{
    bool leader = comm->rank == 0;
    struct message message;
    place_in_tree(meeting, comm);
    meeting->deadline = clock_ns() + LESSER(meeting->terms.wait_ms, LONGEST_WAIT_MS) * NS_PER_MS;
    if (!leader && !await(meeting, MESSAGE_INVITATION, &message))
        return VERDICT_LATE;
    tell_children(meeting, MESSAGE_INVITATION, VERDICT_OPEN);

    struct vote vote = with_childrens_votes(meeting, stage_prepare(comm, &meeting->terms));
    enum verdict verdict;
    if (leader) {
        verdict = decide(meeting, vote);
    } else {
        message = (struct message){MESSAGE_VOTE, vote.verdict, vote.balance, meeting->terms};
        channel_send(meeting->parent, &message);
        await(meeting, MESSAGE_DECISION, &message);
        verdict = meeting->decision;
    }
    tell_children(meeting, MESSAGE_DECISION, verdict);

    if (verdict == VERDICT_COMMITTED)
        return stage_commit();
    stage_discard();
    return verdict;
}

void agree_on_change(struct communicator *comm)
{
    static pthread_mutex_t one_at_a_time = PTHREAD_MUTEX_INITIALIZER;
    enum { MOST_MESSAGES = 5 };

    atomic_thread_fence(memory_order_acquire);
    struct ticket *ticket = &self.page->tickets[comm->slot->ticket % PAGE_TICKETS];
    struct meeting meeting = {.ticket = ticket, .terms = ticket->terms};
    atomic_thread_fence(memory_order_acquire); /* the terms are whole if the ticket is still open */
    if (!comm->switchable || meeting.terms.comm != comm->id ||
        meeting.terms.call != comm->slot->collectives || !still_open(&meeting))
        return;

    enum verdict verdict = VERDICT_LATE;
    if (pthread_mutex_trylock(&one_at_a_time) == 0) {
        if (channel_has_room(MOST_MESSAGES))
            verdict = meet(&meeting, comm);
        pthread_mutex_unlock(&one_at_a_time);
    }
    /* By now the ticket may have gone to a later attempt, which another thread has answered. */
    uint64_t result = verdict_word(meeting.terms.attempt, verdict), old = ticket->result;
    while (old < result && !atomic_compare_exchange_weak(&ticket->result, &old, result))
        ;
}
