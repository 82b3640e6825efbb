#include "mpit/backend/trial.h"

#include <stdio.h>

#include "model/schedule.h"
#include "mpit/backend/meeting.h"

enum { CALLS_BETWEEN_CHECKS = 64, CHECK_WAIT_MS = 2000 };

struct running_trial {
    uint32_t id;
    struct order_trial terms;
    int64_t deadline, checked; /* the second is when this rank came to the latest check */
    bool cancelled;
    uint32_t batches_done; /* counted by the first member */

    struct trial_batch batch; /* the one under way, by this rank's clock */
    int64_t batch_began;      /* 0 before the first, while the settings in force hold */

    struct trial_cost *cost; /* of the call under way; NULL if the trial is not about it */
    int64_t call_began;

    struct route *parked[COLLECTIVE_NONBLOCKING];
    struct trial_route trial_routes[]; /* by candidate; the first is not used */
};

static struct layer *layer_of(const struct communicator *comm, const struct order *order,
                              uint32_t candidate, uint32_t stamp)
{
    struct layer *layer = layer_with(comm->own, NULL, 0);
    const struct order_trial *terms = &order->trial;
    for (size_t i = 0; layer && i < LESSER(terms->value_count, COUNT_OF(terms->values)); i++) {
        const struct trial_value *value = &terms->values[i];
        if (value->candidate != candidate || value->setting >= order->count)
            continue;
        struct order_setting setting = order->settings[value->setting];
        snprintf(setting.value, sizeof setting.value, "%d", value->value);
        setting.neutral = value->neutral;
        setting.conditions = value->conditions;
        setting.stamp = stamp;
        if (!value->has_needs)
            memset(setting.needs, 0, sizeof setting.needs);
        struct layer *without = layer;
        layer = layer_with(without, &setting, 1);
        layer_release(without);
    }
    return layer;
}

struct running_trial *trial_make(const struct communicator *comm, const struct order *order,
                                 uint32_t id)
{
    const struct order_trial *terms = &order->trial;
    if (terms->candidates > TRIAL_CANDIDATES || !terms->batch_calls ||
        (terms->candidates > 1 && terms->collective >= COLLECTIVE_NONBLOCKING))
        return NULL;
    struct running_trial *trial =
        calloc(1, sizeof *trial + terms->candidates * sizeof *trial->trial_routes);
    if (!trial)
        return NULL;
    trial->id = id;
    trial->terms = *terms;
    for (uint32_t candidate = 1; candidate < terms->candidates; candidate++) {
        if (!(trial->trial_routes[candidate].own = layer_of(comm, order, candidate, id))) {
            trial_free(trial);
            return NULL;
        }
    }
    return trial;
}

void trial_free(struct running_trial *trial)
{
    for (uint32_t candidate = 1; trial && candidate < trial->terms.candidates; candidate++) {
        route_drop(&trial->trial_routes[candidate].routes);
        layer_release(trial->trial_routes[candidate].own);
    }
    free(trial);
}

/* NULL once a later trial, on another communicator, has taken it over. */
static struct trial_log *log_of(const struct running_trial *trial)
{
    return self.page->trial.id == trial->id ? &self.page->trial : NULL;
}

void trial_start(struct communicator *comm, struct running_trial *trial)
{
    struct trial_log *log = &self.page->trial;
    log->id = 0;
    log->over = false;
    log->batch_count = 0;
    log->leads = comm->rank == 0;
    log->comm = comm->id;
    memset(log->costs, 0, sizeof log->costs);
    log->id = trial->id;
    trial->deadline = clock_ns() + trial->terms.milliseconds * NS_PER_MS;
    comm->trial = trial;
    route_park(comm, trial->parked);
}

void trial_cancel(struct communicator *comm)
{
    struct trial_log *log = comm->trial ? log_of(comm->trial) : NULL;
    if (comm->trial)
        comm->trial->cancelled = true;
    if (log)
        log->over = true;
}

void trial_end(struct communicator *comm)
{
    if (!comm->trial)
        return;
    trial_cancel(comm);
    route_unpark(comm);
    trial_free(comm->trial);
    comm->trial = NULL;
}

static struct trial_route *trial_route_of(struct running_trial *trial)
{
    return trial->batch.candidate ? &trial->trial_routes[trial->batch.candidate] : NULL;
}

static void close_batch(struct running_trial *trial, int64_t ns, int64_t elapsed_ns)
{
    struct trial_log *log = log_of(trial);
    struct trial_batch *batch = &trial->batch;
    batch->ns = ns;
    batch->elapsed_ns = elapsed_ns;
    batch->unsuited = (int64_t)trial->trial_routes[batch->candidate].unsuited;
    if (log && log->leads && trial->batches_done < TRIAL_BATCHES) {
        log->batches[trial->batches_done] = *batch;
        log->batch_count = trial->batches_done + 1;
    }
    trial->batches_done++;
}

/* A twin is made before the clock starts. */
static void open_batch(struct communicator *comm, uint64_t number)
{
    struct running_trial *trial = comm->trial;
    const struct order_trial *terms = &trial->terms;
    uint32_t candidate = schedule_candidate(terms->seed, terms->candidates, number);
    trial->batch = (struct trial_batch){.number = (int64_t)number, .candidate = candidate};
    trial->trial_routes[candidate].unsuited = 0;
    if (candidate)
        route_ready(comm, terms->collective, terms->sizes.from, trial_route_of(trial));
    trial->batch_began = clock_ns();
}

static struct vote vote_to_go_on(const struct meeting *meeting)
{
    const struct running_trial *trial = meeting->comm->trial;
    return (struct vote){trial->checked >= trial->deadline ? VERDICT_CANCELLED : VERDICT_COMMITTED,
                         .in_calls_ns = trial->batch.ns,
                         .elapsed_ns = trial->checked - trial->batch_began};
}

static enum verdict decide_to_go_on(const struct meeting *meeting, struct vote all)
{
    struct running_trial *trial = meeting->comm->trial;
    if (all.verdict <= VERDICT_CANCELLED && trial->batch_began &&
        meeting->terms.call % trial->terms.batch_calls == 0)
        close_batch(trial, all.in_calls_ns, all.elapsed_ns);
    return trial->batches_done < trial->terms.batches ? all.verdict : VERDICT_CANCELLED;
}

/* False, on every member, if the trial is over. No change has attempt 0. */
static bool goes_on(struct communicator *comm)
{
    struct meeting meeting = {
        comm,
        {comm->id, comm->slot->collectives, .change = comm->trial->id, .wait_ms = CHECK_WAIT_MS},
        .vote = vote_to_go_on,
        .decide = decide_to_go_on};
    comm->trial->checked = clock_ns();
    return meeting_hold(&meeting) == VERDICT_COMMITTED;
}

void trial_advance(struct communicator *comm)
{
    struct running_trial *trial = comm->trial;
    uint64_t call = comm->slot->collectives, into = call % trial->terms.batch_calls;
    if (trial->cancelled || (into % CALLS_BETWEEN_CHECKS == 0 && !goes_on(comm)))
        trial_end(comm);
    else if (!into)
        open_batch(comm, call / trial->terms.batch_calls);
}

struct route *trial_enter(struct communicator *comm, const struct route_call *call)
{
    struct running_trial *trial = comm->trial;
    bool concerned = trial->terms.collective == COLLECTIVE_NONE ||
                     (trial->terms.collective == call->collective &&
                      sizes_have(trial->terms.sizes, call->bytes));
    struct route *route = route_enter(comm, call, concerned ? trial_route_of(trial) : NULL);
    trial->cost =
        concerned ? &self.page->trial.costs[call->collective][size_class_of(call->bytes)] : NULL;
    if (concerned)
        trial->call_began = clock_ns();
    return route;
}

void trial_leave(struct communicator *comm)
{
    struct running_trial *trial = comm->trial;
    if (!trial->cost)
        return;
    int64_t ns = clock_ns() - trial->call_began;
    trial->batch.calls++;
    trial->batch.ns += ns;
    if (log_of(trial)) {
        trial->cost->calls++;
        trial->cost->ns += (uint64_t)ns;
    }
}
