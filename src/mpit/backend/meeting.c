#include "mpit/backend/meeting.h"

#include <pthread.h>
#include <sched.h>

enum { LONGEST_WAIT_MS = 60000 };

/* A meeting, as one rank of a binary tree over the communicator sees it. */
struct place {
    const struct meeting *meeting;
    int64_t deadline;
    int parent, children[2]; /* world ranks */
    int child_count;
    enum verdict decision; /* from the parent; VERDICT_NONE until it comes */
};

static void place_in_tree(struct place *place, const struct communicator *comm)
{
    int ranks[3] = {comm->rank ? (comm->rank - 1) / 2 : 0}, in_world[3];
    for (int64_t child = 2L * comm->rank + 1; child <= 2L * comm->rank + 2 && child < comm->size;
         child++)
        ranks[++place->child_count] = (int)child;
    MPI_Group group;
    PMPI_Comm_group(comm->handle, &group);
    PMPI_Group_translate_ranks(group, 1 + place->child_count, ranks, self.world, in_world);
    PMPI_Group_free(&group);
    place->parent = in_world[0];
    memcpy(place->children, in_world + 1, (size_t)place->child_count * sizeof *in_world);
}

bool meeting_is_open(const struct meeting *meeting)
{
    return !meeting->ticket ||
           meeting->ticket->decision == verdict_word(meeting->terms.attempt, VERDICT_OPEN);
}

/* Waits for this meeting's message of one kind, and drops all others but its decision: a parent
 * that has run out of time sends that to a child who is still waiting for votes. Only a decision
 * is waited for without limit, since the parent that sent the invitation is sure to send one. */
static bool await(struct place *place, unsigned kind, struct message *message)
{
    while (place->decision == VERDICT_NONE) {
        if (channel_receive(message)) {
            if (memcmp(&message->terms, &place->meeting->terms, sizeof message->terms) != 0)
                continue;
            if (message->kind == MESSAGE_DECISION)
                place->decision = message->vote.verdict;
            if (message->kind == kind)
                return true;
        } else if (kind != MESSAGE_DECISION &&
                   (clock_ns() > place->deadline || !meeting_is_open(place->meeting))) {
            return false;
        } else {
            sched_yield();
        }
    }
    return false;
}

static void tell_children(const struct place *place, unsigned kind, enum verdict verdict)
{
    for (int i = 0; i < place->child_count; i++)
        channel_send(place->children[i],
                     &(struct message){kind, {.verdict = verdict}, place->meeting->terms});
}

static struct vote with_childrens_votes(struct place *place, struct vote vote)
{
    for (int i = 0; i < place->child_count; i++) {
        struct message theirs;
        if (!await(place, MESSAGE_VOTE, &theirs))
            return (struct vote){.verdict = GREATER(vote.verdict, VERDICT_LATE)};
        vote.verdict = GREATER(vote.verdict, theirs.vote.verdict);
        vote.balance += theirs.vote.balance;
        vote.in_calls_ns = GREATER(vote.in_calls_ns, theirs.vote.in_calls_ns);
        vote.elapsed_ns = GREATER(vote.elapsed_ns, theirs.vote.elapsed_ns);
    }
    return vote;
}

static enum verdict meet(const struct meeting *meeting)
{
    bool leader = meeting->comm->rank == 0;
    struct message message;
    struct place place = {meeting,
                          .deadline = clock_ns() +
                                      LESSER(meeting->terms.wait_ms, LONGEST_WAIT_MS) * NS_PER_MS};
    place_in_tree(&place, meeting->comm);
    if (!leader && !await(&place, MESSAGE_INVITATION, &message))
        return VERDICT_LATE;
    tell_children(&place, MESSAGE_INVITATION, VERDICT_OPEN);

    struct vote vote = with_childrens_votes(&place, meeting->vote(meeting));
    if (leader) {
        place.decision = meeting->decide(meeting, vote);
    } else {
        channel_send(place.parent, &(struct message){MESSAGE_VOTE, vote, meeting->terms});
        await(&place, MESSAGE_DECISION, &message);
    }
    tell_children(&place, MESSAGE_DECISION, place.decision);
    return meeting->conclude ? meeting->conclude(place.decision) : place.decision;
}

enum verdict meeting_hold(const struct meeting *meeting)
{
    static pthread_mutex_t one_at_a_time = PTHREAD_MUTEX_INITIALIZER;
    enum { MOST_MESSAGES = 5 };

    if (pthread_mutex_trylock(&one_at_a_time) != 0)
        return VERDICT_LATE;
    enum verdict verdict = channel_has_room(MOST_MESSAGES) ? meet(meeting) : VERDICT_LATE;
    pthread_mutex_unlock(&one_at_a_time);
    return verdict;
}
