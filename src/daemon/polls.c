#include "daemon/polls.h"

#include "model/pack.h"

void polls_ask(const struct host *host, const struct pvar_query *query, int64_t expires)
{
    struct pvar_query unnumbered = *query;
    unnumbered.number = 0;
    unnumbered.expires = expires;
    FOR_EACH_MEMBER (member, host) {
        member->page->pvar_query.number = 0;
        atomic_thread_fence(memory_order_release);
        member->page->pvar_query = unnumbered;
        member->page->pvar_query.number = query->number;
        for (uint32_t i = 0, threads = member_threads(member); i < threads; i++)
            member->page->threads[i].now.attention = 1;
    }
}

struct poll_status polls_status(const struct host *host, uint32_t number)
{
    struct poll_status status = {0};
    FOR_EACH_MEMBER (member, host) {
        const struct pvar_answer *answer = &member->page->pvar_answer;
        bool answered = answer->number == number;
        status.waiting += !answered && member_state(member) == RANK_RUNNING;
        status.answered += answered;
        status.done += answered && answer->done;
        status.refusing += answered && answer->failed && !answer->done;
    }
    return status;
}

void poll_status_add(struct poll_status *sum, const struct poll_status *more)
{
    sum->waiting += more->waiting;
    sum->answered += more->answered;
    sum->done += more->done;
    sum->refusing += more->refusing;
}

void polls_report(const struct host *host, struct report *report)
{
    FOR_EACH_MEMBER (member, host) {
        const struct pvar_answer *answer = &member->page->pvar_answer;
        struct report theirs = {0};
        uint32_t number = answer->number;
        if (number &&
            unpack_shared(&theirs, answer->readings, answer->size, sizeof answer->readings) == 0 &&
            number == answer->number) {
            FOR_EACH (reading, theirs.readings) {
                reading->rank = member->page->rank;
                report_add_copy(report, TABLE_readings, reading);
            }
        }
        report_free(&theirs);
    }
}
