#include "mpit/backend/trial.h"

#include <stdio.h>

#include "model/schedule.h"

enum { CALLS_BETWEEN_CHECKS = 64 };

struct running_trial {
    uint32_t id;
    struct order_trial terms;
    int64_t deadline;
    bool cancelled;
    uint32_t stints_done;

    struct trial_stint stint; /* the one under way, by this rank's clock */
    int64_t stint_began;      /* 0 before the first, while the settings in force hold */

    struct trial_cost *cost; /* of the call under way; NULL if the trial is not about it */
    int64_t call_began;

    struct route *parked[COLLECTIVE_NONBLOCKING];
    struct detour detours[]; /* by candidate; the first is not used */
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
    if (terms->candidates > TRIAL_CANDIDATES || !terms->stint_calls ||
        (terms->candidates > 1 && terms->collective >= COLLECTIVE_NONBLOCKING))
        return NULL;
    struct running_trial *trial =
        calloc(1, sizeof *trial + terms->candidates * sizeof *trial->detours);
    if (!trial)
        return NULL;
    trial->id = id;
    trial->terms = *terms;
    for (uint32_t candidate = 1; candidate < terms->candidates; candidate++) {
        if (!(trial->detours[candidate].own = layer_of(comm, order, candidate, id))) {
            trial_free(trial);
            return NULL;
        }
    }
    return trial;
}

void trial_free(struct running_trial *trial)
{
    for (uint32_t candidate = 1; trial && candidate < trial->terms.candidates; candidate++) {
        route_drop(&trial->detours[candidate].routes);
        layer_release(trial->detours[candidate].own);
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
    log->stint_count = 0;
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

static struct detour *detour_of(struct running_trial *trial)
{
    return trial->stint.candidate ? &trial->detours[trial->stint.candidate] : NULL;
}

static void close_stint(struct running_trial *trial, int64_t ns, int64_t elapsed_ns)
{
    struct trial_log *log = log_of(trial);
    struct trial_stint *stint = &trial->stint;
    stint->ns = ns;
    stint->elapsed_ns = elapsed_ns;
    stint->unsuited = (int64_t)trial->detours[stint->candidate].unsuited;
    if (log && log->leads && trial->stints_done < TRIAL_STINTS) {
        log->stints[trial->stints_done] = *stint;
        log->stint_count = trial->stints_done + 1;
    }
    trial->stints_done++;
}

/* A twin is made before the clock starts. */
static void open_stint(struct communicator *comm, uint64_t number)
{
    struct running_trial *trial = comm->trial;
    const struct order_trial *terms = &trial->terms;
    uint32_t candidate = rota_candidate(terms->seed, terms->candidates, number);
    trial->stint = (struct trial_stint){.number = (int64_t)number, .candidate = candidate};
    trial->detours[candidate].unsuited = 0;
    if (candidate)
        route_ready(comm, terms->collective, terms->sizes.from, detour_of(trial));
    trial->stint_began = clock_ns();
}

/* False, on every member, if the trial is over. */
static bool compare_notes(struct communicator *comm, bool between_stints)
{
    enum { IN_CALLS, ELAPSED, TIME_IS_UP, NOTES };
    struct running_trial *trial = comm->trial;
    int64_t now = clock_ns();
    int64_t notes[NOTES] = {trial->stint.ns, now - trial->stint_began, now >= trial->deadline};
    if (REAL(Allreduce)(MPI_IN_PLACE, notes, NOTES, MPI_INT64_T, MPI_MAX, comm->handle) !=
        MPI_SUCCESS)
        return false;
    if (between_stints && trial->stint_began)
        close_stint(trial, notes[IN_CALLS], notes[ELAPSED]);
    return !notes[TIME_IS_UP] && trial->stints_done < trial->terms.stints;
}

void trial_attend(struct communicator *comm)
{
    struct running_trial *trial = comm->trial;
    uint64_t call = comm->slot->collectives, into = call % trial->terms.stint_calls;
    if (trial->cancelled || (into % CALLS_BETWEEN_CHECKS == 0 && !compare_notes(comm, !into)))
        trial_end(comm);
    else if (!into)
        open_stint(comm, call / trial->terms.stint_calls);
}

struct route *trial_enter(struct communicator *comm, const struct route_call *call)
{
    struct running_trial *trial = comm->trial;
    bool concerned = trial->terms.collective == COLLECTIVE_NONE ||
                     (trial->terms.collective == call->collective &&
                      sizes_have(trial->terms.sizes, call->bytes));
    struct route *route = route_enter(comm, call, concerned ? detour_of(trial) : NULL);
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
    trial->stint.calls++;
    trial->stint.ns += ns;
    if (log_of(trial)) {
        trial->cost->calls++;
        trial->cost->ns += (uint64_t)ns;
    }
}
