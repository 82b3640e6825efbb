#include "daemon/attempt.h"

#include "util/base.h"

void attempt_deliver_order(const struct host *host, const struct attempt *attempt,
                           const struct buffer *order, int64_t expires)
{
    if (order->size < offsetof(struct order, settings) || order->size > sizeof(struct order))
        return;
    FOR_EACH_MEMBER (member, host) {
        struct page *page = member->page;
        if (page->order_change == attempt->terms.change)
            continue;
        page->order_change = 0;
        atomic_thread_fence(memory_order_release);
        memcpy(&page->order, order->data, order->size);
        page->order.expires = expires;
        page->order_change = attempt->terms.change;
    }
}

static struct ticket *ticket_at(const struct member *member, const struct attempt *attempt)
{
    return &member->page->tickets[attempt->index % PAGE_TICKETS];
}

void attempt_open(const struct host *host, const struct attempt *attempt)
{
    FOR_EACH_MEMBER (member, host) {
        struct slot *slot = member_slot_of(member, attempt->terms.comm);
        struct ticket *ticket = ticket_at(member, attempt);
        if (!slot ||
            ticket->terms.attempt == attempt->terms.attempt) /* a new worker is told again */
            continue;
        ticket->decision = 0;
        atomic_thread_fence(memory_order_release);
        ticket->terms = attempt->terms;
        ticket->slot = (uint32_t)(slot - member->page->slots);
        ticket->leads = slot->rank == 0;
        ticket->decision = verdict_word(attempt->terms.attempt, VERDICT_OPEN);
        slot->ticket = attempt->index;
        slot->trigger = attempt->terms.call;
    }
}

static struct ticket *ticket_of(const struct member *member, const struct attempt *attempt)
{
    struct ticket *ticket = ticket_at(member, attempt);
    return ticket->terms.attempt == attempt->terms.attempt ? ticket : NULL;
}

static enum verdict verdict_in(uint64_t word, const struct attempt *attempt)
{
    return word >> 8 == attempt->terms.attempt ? (enum verdict)(word & 0xff) : VERDICT_NONE;
}

void attempt_status_add(struct attempt_status *sum, const struct attempt_status *more)
{
    sum->decision = GREATER(sum->decision, more->decision);
    sum->result = GREATER(sum->result, more->result);
    sum->told += more->told;
    sum->acted += more->acted;
    sum->missed |= more->missed;
    sum->arrived |= more->arrived;
    sum->near |= more->near;
}

struct attempt_status attempt_status(const struct host *host, const struct attempt *attempt)
{
    const struct ticket_terms *terms = &attempt->terms;
    struct attempt_status status = {0};
    FOR_EACH_MEMBER (member, host) {
        const struct ticket *ticket = ticket_of(member, attempt);
        if (!ticket)
            continue;
        const struct slot *slot = &member->page->slots[ticket->slot % PAGE_COMMS];
        enum verdict result = verdict_in(ticket->result, attempt);
        uint64_t call = slot_collectives(slot);
        struct attempt_status own = {
            .decision = ticket->leads ? verdict_in(ticket->decision, attempt) : VERDICT_NONE,
            .result = result,
            .told = 1,
            .acted = result != VERDICT_NONE,
            .missed = result || call > terms->call || slot->freed || slot->id != terms->comm,
            .arrived = call >= terms->call,
            .near = call + 1 >= terms->call,
        };
        attempt_status_add(&status, &own);
    }
    return status;
}

static bool close_ticket(struct ticket *ticket, const struct attempt *attempt)
{
    uint64_t was = verdict_word(attempt->terms.attempt, VERDICT_OPEN);
    atomic_compare_exchange_strong(&ticket->decision, &was,
                                   verdict_word(attempt->terms.attempt, VERDICT_CANCELLED));
    return verdict_in(was, attempt) != VERDICT_COMMITTED;
}

void attempt_cancel(const struct host *host, const struct attempt *attempt)
{
    FOR_EACH_MEMBER (member, host) {
        struct ticket *ticket = ticket_of(member, attempt);
        if (ticket && ticket->leads && !close_ticket(ticket, attempt))
            return;
    }
    FOR_EACH_MEMBER (member, host) {
        struct ticket *ticket = ticket_of(member, attempt);
        if (ticket)
            close_ticket(ticket, attempt);
    }
}
