#include "daemon/trials.h"

#include "core/base.h"

static void report_stints(const struct trial_log *log, uint32_t id, struct report *report)
{
    struct trial *trial = REPORT_ADD(report, trials);
    trial->id = id;
    trial->comm = report_text(report, comm_id_text(log->comm).s);
    trial->over = log->over != 0; /* first, so that a trial that is over has all its stints */
    uint32_t count = log->stint_count;
    for (uint32_t i = 0; i < LESSER(count, TRIAL_STINTS); i++) {
        const struct trial_stint *stint = &log->stints[i];
        *REPORT_ADD(report, stints) = (struct stint){id,
                                                     stint->number,
                                                     stint->candidate,
                                                     stint->calls,
                                                     stint->unsuited,
                                                     seconds_of(stint->ns),
                                                     seconds_of(stint->elapsed_ns)};
    }
}

/* Rows from `first` on are this host's. */
static void add_cost(struct report *report, size_t first, struct cost cost)
{
    for (size_t i = first; i < report->costs.count; i++) {
        struct cost *row = &report->costs.rows[i];
        if (row->trial == cost.trial && row->size_class == cost.size_class &&
            same(row->collective, cost.collective)) {
            *row = cost.seconds > row->seconds ? cost : *row;
            return;
        }
    }
    *REPORT_ADD(report, costs) = cost;
}

void trials_report(const struct host *host, struct report *report)
{
    size_t first = report->costs.count;
    FOR_EACH_MEMBER (member, host) {
        const struct trial_log *log = &member->page->trial;
        uint32_t id = log->id;
        if (id && log->leads)
            report_stints(log, id, report);
        for (enum collective each = 0; id && each < COLLECTIVE_NONBLOCKING; each++) {
            for (int size_class = 0; size_class < SIZE_CLASSES; size_class++) {
                struct trial_cost cost = log->costs[each][size_class];
                if (cost.calls)
                    add_cost(report, first,
                             (struct cost){id, collective_name(each), size_class,
                                           (int64_t)cost.calls, seconds_of((int64_t)cost.ns)});
            }
        }
    }
}
