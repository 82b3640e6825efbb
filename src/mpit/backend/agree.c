#include "mpit/backend/agree.h"

#include "mpit/backend/meeting.h"
#include "mpit/backend/stage.h"

static struct vote vote_on_change(const struct meeting *meeting)
{
    return stage_prepare(meeting->comm, &meeting->terms);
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

static enum verdict carry_out(enum verdict verdict)
{
    if (verdict == VERDICT_COMMITTED)
        return stage_commit();
    stage_discard();
    return verdict;
}

void agree_on_change(struct communicator *comm)
{
    atomic_thread_fence(memory_order_acquire);
    struct ticket *ticket = &self.page->tickets[comm->slot->ticket % PAGE_TICKETS];
    struct meeting meeting = {comm, ticket->terms, ticket, vote_on_change, decide, carry_out};
    atomic_thread_fence(memory_order_acquire); /* the terms are whole if the ticket is still open */
    if (!comm->switchable || meeting.terms.comm != comm->id ||
        meeting.terms.call != comm->slot->collectives || !meeting_is_open(&meeting))
        return;

    /* By the end the ticket may have gone to a later attempt, which another thread has answered. */
    uint64_t result = verdict_word(meeting.terms.attempt, meeting_hold(&meeting));
    uint64_t old = ticket->result;
    while (old < result && !atomic_compare_exchange_weak(&ticket->result, &old, result))
        ;
}
