#include "daemon/attempt.h"

#include "core/base.h"

static uint64_t entered(const struct slot *slot)
{
    return *(const volatile uint64_t *)&slot->collectives;
}

static uint64_t furthest(const struct circle *circle)
{
    uint64_t call = 0;
    for (size_t i = 0; i < circle->count; i++) {
        uint64_t theirs = entered(seat_slot(&circle->seats[i]));
        call = GREATER(call, theirs);
    }
    return call;
}

bool attempt_open(struct attempt *attempt, const struct circle *circle, uint64_t lead)
{
    attempt->terms.comm = circle->id;
    attempt->terms.call = furthest(circle) + lead;
    for (size_t i = 0; i < circle->count; i++) {
        const struct seat *seat = &circle->seats[i];
        struct slot *slot = seat_slot(seat);
        struct ticket *ticket = &seat->member->page->tickets[attempt->index];
        ticket->decision = 0;
        ticket->terms = attempt->terms;
        ticket->slot = seat->slot;
        ticket->leads = slot->rank == 0;
        ticket->decision = verdict_word(attempt->terms.attempt, VERDICT_OPEN);
        slot->ticket = attempt->index;
        slot->trigger = attempt->terms.call;
    }
    return furthest(circle) < attempt->terms.call;
}

static struct ticket *ticket_of(const struct member *member, const struct attempt *attempt)
{
    struct ticket *ticket = &member->page->tickets[attempt->index];
    return ticket->terms.attempt == attempt->terms.attempt ? ticket : NULL;
}

static enum verdict verdict_in(uint64_t word, const struct attempt *attempt)
{
    return word >> 8 == attempt->terms.attempt ? (enum verdict)(word & 0xff) : VERDICT_NONE;
}

struct attempt_status attempt_status(const struct host *host, const struct attempt *attempt)
{
    struct attempt_status status = {.verdict = VERDICT_CANCELLED};
    bool no_twin = false;
    FOR_EACH_MEMBER (member, host) {
        const struct ticket *ticket = ticket_of(member, attempt);
        if (!ticket)
            continue;
        const struct slot *slot = &member->page->slots[ticket->slot % PAGE_COMMS];
        enum verdict result = verdict_in(ticket->result, attempt);
        uint64_t call = entered(slot);
        status.told++;
        status.acted += result != VERDICT_NONE;
        status.missed |=
            result || call > attempt->terms.call || slot->freed || slot->id != attempt->terms.comm;
        status.reached |= call + 1 >= attempt->terms.call;
        no_twin |= result == VERDICT_NO_TWIN;
        if (ticket->leads)
            status.verdict = verdict_in(ticket->decision, attempt);
    }
    if (no_twin)
        status.verdict = VERDICT_NO_TWIN;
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

bool attempt_recall(const struct host *host, uint32_t index, struct attempt *attempt)
{
    *attempt = (struct attempt){.index = index};
    FOR_EACH_MEMBER (member, host) {
        struct ticket_terms terms = member->page->tickets[index].terms;
        if (terms.attempt > attempt->terms.attempt)
            attempt->terms = terms;
    }
    return attempt->terms.attempt != 0;
}
