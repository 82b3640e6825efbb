#include "mpit/backend/stage.h"

#include "mpit/backend/creation-lock.h"
#include "mpit/backend/route.h"
#include "mpit/backend/trial.h"
#include "mpit/backend/twin.h"

static struct order order;
static struct {
    struct communicator *comm;
    struct ticket_terms terms;
    struct running_trial *trial;
    bool creation_suspended, threads_excluded;
    struct buffer old_values[ORDER_SETTINGS]; /* of the variables that are written once */
} staged;

/* The daemon may be rewriting the order, or may have died doing so. */
static bool copy_order(uint32_t change)
{
    const struct order *shared = &self.page->order;
    if (self.page->order_change != change)
        return false;
    order.job_wide = shared->job_wide;
    order.trial = shared->trial;
    order.count = LESSER(shared->count, ORDER_SETTINGS);
    memcpy(order.settings, shared->settings, order.count * sizeof *order.settings);
    atomic_thread_fence(memory_order_acquire);
    return self.page->order_change == change;
}

static struct layer **changed_layer(struct communicator *comm)
{
    return order.job_wide ? &comm->job_wide : &comm->own;
}

/* Walks the communicators that the change covers: NULL gives the first. */
static struct communicator *next_covered(struct communicator *comm)
{
    if (!staged.threads_excluded)
        return comm ? NULL : staged.comm;
    comm = comm ? comm->next : comm_first();
    while (comm && !comm->switchable)
        comm = comm->next;
    return comm;
}

static bool writes_variables(void)
{
    for (uint32_t i = 0; i < order.count; i++) {
        if (order.settings[i].route == ROUTE_PROCESS)
            return true;
    }
    return false;
}

/* Writes the order's values to the variables that have one for the whole process, or the old ones
 * back. False if the library rejects any. */
static bool write_variables(bool new_values)
{
    bool accepted = true;
    for (uint32_t i = 0; i < order.count; i++) {
        const struct order_setting *setting = &order.settings[i];
        if (setting->route == ROUTE_PROCESS)
            accepted &=
                cvar_write(cvar_named(&self.plugin, setting->name),
                           new_values ? setting->value : buffer_text(&staged.old_values[i])) == 0;
    }
    return accepted;
}

/* No other thread is in MPI, so nothing runs with the new values before the old ones are back. */
static bool accepts_values(void)
{
    for (uint32_t i = 0; i < order.count; i++) {
        if (order.settings[i].route != ROUTE_PROCESS)
            continue;
        const struct cvar *cvar = cvar_named(&self.plugin, order.settings[i].name);
        if (!cvar || cvar_read(cvar, &staged.old_values[i]) < 0)
            return false;
    }
    bool accepted = write_variables(true);
    return write_variables(false) && accepted;
}

static uint64_t share_of_balance(const struct communicator *comm)
{
    uint64_t progress = hash_mix(hash_mix(comm->id, comm->slot->collectives), comm->nonblocking);
    progress = hash_mix(progress, comm->children);
    return comm->rank == 0 ? progress * (1 - (uint64_t)comm->size) : progress;
}

struct vote stage_prepare(struct communicator *comm, const struct ticket_terms *terms)
{
    staged.comm = comm;
    staged.terms = *terms;
    if (comm->slot->job_change == terms->change || !copy_order(terms->change))
        return (struct vote){.verdict = VERDICT_CANCELLED};
    if (terms->all_comms && !(staged.threads_excluded = thread_exclude_others()))
        return (struct vote){.verdict = VERDICT_THREADS};
    /* Also when no twin is made: opening a variable briefly stores into it, and an idup that is
     * still under way must not see a process-wide value change on some ranks only. */
    if (!(staged.creation_suspended = creation_suspend()))
        return (struct vote){.verdict = VERDICT_BUSY};
    if (order.trial.candidates) {
        staged.trial = trial_make(comm, &order, terms->change);
        return (struct vote){.verdict = staged.trial ? VERDICT_COMMITTED : VERDICT_UNUSABLE};
    }
    if (!accepts_values())
        return (struct vote){.verdict = VERDICT_UNUSABLE};

    struct vote vote = {.verdict = VERDICT_COMMITTED};
    for (struct communicator *each = NULL, *last = NULL; (each = next_covered(each)); last = each) {
        bool as_last = last && *changed_layer(last) == *changed_layer(each);
        each->staged = as_last ? layer_share(last->staged)
                               : layer_with(*changed_layer(each), order.settings, order.count);
        if (!each->staged)
            return (struct vote){.verdict = VERDICT_UNUSABLE};
        vote.balance += terms->all_comms ? share_of_balance(each) : 0;
    }
    return vote;
}

/* Trades the staged layer with the one in force, so that doing it twice is a way back. */
static void trade_layers(struct communicator *comm)
{
    struct layer *old = *changed_layer(comm);
    *changed_layer(comm) = comm->staged;
    comm->staged = old;
    for (uint32_t i = 0; i < order.count; i++) {
        if (order.settings[i].route != ROUTE_PROCESS)
            route_mark_stale(comm, order.settings[i].collective);
    }
}

/* Other communicators build their routes when they next need them; this one shows now that the
 * library will go along. */
static bool build_routes(struct communicator *comm)
{
    for (uint32_t i = 0; i < order.count; i++) {
        const struct order_setting *setting = &order.settings[i];
        if (setting->route != ROUTE_PROCESS &&
            !route_build(comm, setting->collective, setting->sizes.from))
            return false;
    }
    return true;
}

static bool write_everywhere(void)
{
    if (!writes_variables() || true_on_all_members(staged.comm, write_variables(true)))
        return true;
    write_variables(false);
    return false;
}

enum verdict stage_commit(void)
{
    trial_end(staged.comm);
    if (staged.trial) {
        trial_start(staged.comm, staged.trial);
        staged.trial = NULL;
        stage_discard();
        return VERDICT_COMMITTED;
    }
    trade_layers(staged.comm);
    enum verdict verdict = build_routes(staged.comm)   ? VERDICT_COMMITTED
                           : staged.comm->is_outranked ? VERDICT_OUTRANKED
                                                       : VERDICT_NO_TWIN;
    if (verdict == VERDICT_COMMITTED && !write_everywhere())
        verdict = VERDICT_REJECTED;
    if (verdict != VERDICT_COMMITTED) {
        trade_layers(staged.comm);
        stage_discard();
        return verdict;
    }
    twin_renew_allowance();
    for (struct communicator *each = NULL; (each = next_covered(each));) {
        if (each != staged.comm)
            trade_layers(each);
        trial_cancel(each);
        if (order.job_wide)
            each->slot->job_change = staged.terms.change;
    }
    stage_discard();
    return VERDICT_COMMITTED;
}

void stage_discard(void)
{
    for (struct communicator *each = NULL; (each = next_covered(each));) {
        layer_release(each->staged);
        each->staged = NULL;
    }
    for (size_t i = 0; i < ORDER_SETTINGS; i++)
        buffer_free(&staged.old_values[i]);
    trial_free(staged.trial);
    staged.trial = NULL;
    if (staged.creation_suspended)
        creation_resume();
    if (staged.threads_excluded)
        thread_admit_others();
    staged.creation_suspended = staged.threads_excluded = false;
}
