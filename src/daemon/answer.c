#include "daemon/answer.h"

#include <signal.h>

#include "daemon/catalog.h"
#include "daemon/context.h"
#include "daemon/counters.h"
#include "daemon/deaths.h"
#include "daemon/look.h"
#include "daemon/placement.h"
#include "daemon/sites.h"
#include "daemon/stacks.h"
#include "daemon/waits.h"
#include "daemon/writes.h"
#include "model/pack.h"
#include "util/base.h"

static bool is_detailed(const struct host *host)
{
    return (size_t)host->tree_place.node * host->count < DETAILED_RANKS;
}

static void add_rows(struct host *host, unsigned parts, struct report *rows)
{
    if (!is_detailed(host))
        parts &= ~(unsigned)(PART_RANK_CALLS | PART_READINGS);
    host_check(host);
    look_at_ranks(host);
    writes_take(host);
    counters_report(host, rows, parts);
    report_merge(rows, &host->writes, parts);
    if (parts & PART_CONTEXT)
        context_report(host, rows);
    if (parts & PART_SITES)
        sites_report(host, rows);
    if (parts & PART_PEERS)
        peers_report(host, rows);
    if (parts & PART_WAITS)
        waits_report(host, rows);
    if (parts & PART_DEATHS)
        deaths_report(host, rows);
    if (parts & PART_READINGS)
        polls_report(host, rows);
}

static void add_differences(const struct host *host, const struct buffer *packed,
                            struct report *rows)
{
    struct report first = {0};
    if (unpack_report(&first, packed->data, packed->size, NULL) == 0) {
        for (size_t i = 0; i < (is_detailed(host) ? host->count : 1); i++)
            catalog_compare(&host->members[i], &first, rows);
    }
    report_free(&first);
}

void answer_here(struct host *host, const struct question *question, const struct buffer *enclosed,
                 struct answer *answer)
{
    int64_t now = clock_ns();
    switch (question->kind) {
    case ASK_ROWS:
        placement_tick(host, question->watched);
        add_rows(host, question->parts, answer->rows);
        break;
    case ASK_COMMS:
        counters_report_comms(host, answer->rows);
        break;
    case ASK_VALUES:
        add_differences(host, enclosed, answer->rows);
        break;
    case ASK_PROGRESS:
        comm_views_progress(host, &answer->progress_list);
        break;
    case ASK_OPEN:
        attempt_deliver_order(host, &question->attempt, enclosed, now + question->lifetime);
        attempt_open(host, &question->attempt);
        break;
    case ASK_CANCEL:
        attempt_cancel(host, &question->attempt);
        break;
    case ASK_RELEASE:
        comm_views_release(host, question->attempt.terms.comm);
        break;
    case ASK_POLL:
        polls_ask(host, &question->query, now + question->lifetime);
        break;
    case ASK_ABORT_LOGGED:
        host->handshake->abort_logged = true;
        break;
    case ASK_TAKE_STACKS:
        host_check(host);
        stacks_take(host);
        break;
    case ASK_STACKS:
        stacks_report(host, answer->rows);
        break;
    case ASK_SIGNAL:
        deaths_cause(host, question->parts == SIGKILL ? SIGKILL : SIGTERM);
        break;
    case ASK_LOGGED:
        host->handshake->logged = true;
        break;
    default:
        break;
    }
    if (question->kind >= ASK_OPEN && question->kind <= ASK_CANCEL)
        answer->head.attempt = attempt_status(host, &question->attempt);
    if (question->kind == ASK_POLL_STATUS)
        answer->head.poll = polls_status(host, question->query.number);
}

struct rank_counts rank_counts_here(const struct host *host)
{
    struct rank_counts counts = {.hosts = 1,
                                 .idle = idle_counts_here(host),
                                 .taking_stacks = stacks_are_being_taken(),
                                 .sigterms = host_got_sigterm(),
                                 .writes = (int64_t)host->writes.writes.count,
                                 .missed_writes = host->missed_writes};
    FOR_EACH_MEMBER (member, host) {
        enum rank_state state = member_state(member);
        counts.running += state == RANK_RUNNING;
        counts.died += state == RANK_DIED;
        counts.alive += !member->gone;
        counts.failed += member_has_failed(member);
        counts.threaded += member_threads(member) > 1;
        for (size_t i = 0; i < COUNT_OF(counts.missed_change); i++) {
            uint32_t change = member->page->missed_change[i];
            counts.missed_change[i] = GREATER(counts.missed_change[i], change);
        }
    }
    return counts;
}
