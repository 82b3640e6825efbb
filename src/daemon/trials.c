#include "daemon/trials.h"

#include "util/base.h"

#define LONGEST_TRIAL 3.0 /* seconds */

enum { LONGEST_BATCH = 1 << 20 };

int trials_order(struct order *order, const struct trial *terms, struct mpit_error *err)
{
    enum collective collective = collective_named(terms->collective);
    struct sizes sizes;
    if (sizes_parse(&sizes, terms->sizes, err) < 0)
        return -1;
    bool has_subject = terms->collective
                           ? collective < COLLECTIVE_NONBLOCKING &&
                                 (sizes_are_all(sizes) || sizes_are_shared(collective))
                           : terms->candidates == 1;
    if (!has_subject || terms->candidates < 1 || terms->candidates > TRIAL_CANDIDATES ||
        terms->batch_calls < 1 || terms->batch_calls > LONGEST_BATCH || terms->batches < 1 ||
        !(terms->seconds > 0))
        return FAIL(err, "the trial's terms are out of bounds");
    order->trial = (struct order_trial){
        .candidates = (uint32_t)terms->candidates,
        .collective = collective,
        .batch_calls = (uint32_t)terms->batch_calls,
        .batches = (uint32_t)LESSER(terms->batches, TRIAL_BATCHES),
        .milliseconds = (uint32_t)(LESSER(terms->seconds, LONGEST_TRIAL) * 1000),
        .seed = (uint64_t)terms->seed,
        .sizes = sizes,
    };
    return 0;
}

int trials_enter(struct order *order, int64_t candidate, const struct order *change,
                 struct mpit_error *err)
{
    struct order_trial *trial = &order->trial;
    for (const struct order_setting *setting = change->settings;
         setting < change->settings + change->count; setting++) {
        uint32_t place = 0;
        while (place < order->count && !same(order->settings[place].name, setting->name))
            place++;
        if (setting->route == ROUTE_PROCESS || setting->collective != trial->collective)
            return FAIL(err, "%s is not a setting of the trial's collective", setting->name);
        if (candidate < 1 || candidate >= trial->candidates || place == ORDER_SETTINGS ||
            trial->value_count == COUNT_OF(trial->values))
            return FAIL(err, "the trial has too many candidates");
        bool has_needs = *setting->needs[0].name;
        if (place == order->count || has_needs)
            order->settings[place] = *setting;
        order->settings[place].sizes = trial->sizes;
        order->count = GREATER(order->count, place + 1);
        trial->values[trial->value_count++] = (struct trial_value){
            .candidate = (uint8_t)candidate,
            .setting = (uint8_t)place,
            .neutral = setting->neutral,
            .has_needs = has_needs,
            .value = (int32_t)strtol(setting->value, NULL, 10),
            .conditions = setting->conditions,
        };
    }
    return 0;
}

static void report_batches(const struct trial_log *log, uint32_t id, struct report *report)
{
    struct trial *trial = REPORT_ADD(report, trials);
    trial->id = id;
    trial->comm = report_text(report, comm_id_text(log->comm).s);
    trial->over = log->over != 0; /* first, so that a trial that is over has all its batches */
    uint32_t count = log->batch_count;
    for (uint32_t i = 0; i < LESSER(count, TRIAL_BATCHES); i++) {
        const struct trial_batch *batch = &log->batches[i];
        *REPORT_ADD(report, batches) = (struct batch){id,
                                                      batch->number,
                                                      batch->candidate,
                                                      batch->calls,
                                                      batch->unsuited,
                                                      seconds_of(batch->ns),
                                                      seconds_of(batch->elapsed_ns)};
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
            report_batches(log, id, report);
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
